-- Defines and enables the renderlint language server. This file needs no other: it can be copied into a plugin/ folder.

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify_once('renderlint needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

---@param words string
---@return string[]
local function list(words)
  return vim.split(words, '%s+', { trimempty = true })
end

-- Files are matched by path, since their filetype depends on other plugins. The server picks the templates.
local extensions = list([[
  j2 jinja jinja2 sls erb epp pp rb eyaml tf tofu tfvars tftpl tpl tmpl gotmpl ctmpl nomad job hcl yml yaml
]])
local directories = list([[
  templates files group_vars host_vars inventory inventories salt pillar data_bags .chezmoidata .chezmoitemplates
]])
local names = list([[
  hosts hosts.ini inventory inventory.ini ansible.cfg values.schema.json
  .chezmoidata.json .chezmoidata.toml .chezmoiignore .chezmoiremove
]])

---@param path string
---@return boolean
local function may_matter(path)
  local parts = vim.split(vim.fs.normalize(path), '/')
  local name = table.remove(parts)
  for _, directory in ipairs(parts) do
    if vim.list_contains(directories, directory) then
      return true
    end
  end
  return vim.list_contains(names, name) or vim.list_contains(extensions, name:lower():match('%.(%w+)$'))
end

--- The server attaches only where this calls `on_dir`. With no root, it finds the project around each file.
---@param buffer integer
---@param on_dir fun(root?: string)
local function find_root(buffer, on_dir)
  local path = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].buftype == '' and not path:find('://', 1, true) and may_matter(path) then
    on_dir(vim.fs.root(buffer, { 'renderlint.toml', '.git' }))
  end
end

local group = vim.api.nvim_create_augroup('renderlint', {})

---@class renderlint.Result
---@field text string
---@field environments? string[]
---@field parses? boolean

--- Runs a command of the server that is attached to `buffer`.
---@param buffer integer
---@param command string
---@param arguments string[]
---@param on_result fun(result: renderlint.Result)
local function run(buffer, command, arguments, on_result)
  local client = vim.lsp.get_clients({ name = 'renderlint', bufnr = buffer })[1]
  ---@type lsp.Handler
  local function handle(failure, result)
    on_result(result or { text = failure and failure.message or '«renderlint does not read this file.»' })
  end
  if
    not (client and client:request('workspace/executeCommand', { command = command, arguments = arguments }, handle))
  then
    on_result({ text = '«renderlint is not attached to this file.»' })
  end
end

--- A read-only buffer in a window at the side. It is wiped when that window closes.
---@param name string
---@param filetype? string
---@return integer
local function side_buffer(name, filetype)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      return buffer
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = filetype or ''
  vim.api.nvim_open_win(buffer, false, { split = 'right' })
  return buffer
end

---@param buffer integer
---@return fun(result: renderlint.Result)
local function fill(buffer)
  return function(result)
    -- While a tag is half typed, the last output stays.
    if vim.api.nvim_buf_is_valid(buffer) and (result.parses ~= false or vim.bo[buffer].modifiable) then
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split((result.text:gsub('\r?\n$', '')), '\r?\n'))
      vim.bo[buffer].modifiable = false
    end
  end
end

--- By the buffer that shows it.
---@type table<integer, { template: integer, environment?: string }>
local previews = {}

local function refresh_previews()
  for buffer, preview in pairs(previews) do
    if vim.api.nvim_buf_is_valid(buffer) and vim.api.nvim_buf_is_valid(preview.template) then
      local arguments = { vim.uri_from_bufnr(preview.template), preview.environment }
      run(preview.template, 'renderlint.preview', arguments, fill(buffer))
    else
      previews[buffer] = nil
    end
  end
end

---@param template integer
---@param environment? string
local function open_preview(template, environment)
  local path = vim.api.nvim_buf_get_name(template)
  local filetype = vim.filetype.match({ filename = (vim.fs.basename(path):gsub('(%.%w+)%.%w+$', '%1')) })
  previews[side_buffer('renderlint://preview' .. path, filetype)] = { template = template, environment = environment }
  refresh_previews()
end

---@return integer
local function current_template()
  local buffer = vim.api.nvim_get_current_buf()
  return previews[buffer] and previews[buffer].template or buffer
end

vim.api.nvim_create_user_command('RenderlintPreview', function(call)
  open_preview(current_template(), call.fargs[1])
end, { nargs = '?', desc = 'Show what this template renders to, in an environment if one is named' })

vim.api.nvim_create_user_command('RenderlintEnvironment', function()
  local template = current_template()
  run(template, 'renderlint.preview', { vim.uri_from_bufnr(template) }, function(result)
    local none = '(no environment)'
    vim.ui.select(vim.list_extend(result.environments or {}, { none }), { prompt = 'Environment' }, function(name)
      if name then
        open_preview(template, name ~= none and name or nil)
      end
    end)
  end)
end, { desc = "Choose the environment of this template's preview" })

-- Any file may hold a value that a template reads. The server publishes diagnostics after each edit.
vim.api.nvim_create_autocmd('DiagnosticChanged', { group = group, callback = refresh_previews })

--- Neovim 0.11 asks for lenses only when it is told to.
---@param client vim.lsp.Client
---@param buffer integer
local function show_lenses(client, buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer }) ---@diagnostic disable-line: deprecated
    return client:is_stopped()
  end
  vim.api.nvim_create_autocmd('DiagnosticChanged', { group = group, buffer = buffer, callback = refresh })
  refresh()
end

---@type vim.lsp.Config
local defaults = {
  cmd = { 'renderlint', 'lsp' },
  root_dir = find_root,
  on_attach = show_lenses,
  capabilities = { experimental = { renderlintResults = true } },
  commands = {
    ['renderlint.preview'] = function(_, context)
      open_preview(context.bufnr)
    end,
    ['renderlint.explain'] = function(command, context)
      local rule = tostring(command.arguments[1])
      run(context.bufnr, command.command, { rule }, fill(side_buffer('renderlint://rule/' .. rule, 'markdown')))
    end,
  },
}

-- init.lua has already run, and what it set wins.
vim.lsp.config('renderlint', vim.tbl_deep_extend('keep', vim.lsp.config.renderlint or {}, defaults))
vim.lsp.enable('renderlint')

--- `vim.lsp.enable` waits for a filetype, which a file such as app.yml.j2 never gets.
---@param buffer integer
local function attach_without_filetype(buffer)
  local disabled = vim.lsp.is_enabled and not vim.lsp.is_enabled('renderlint')
  if disabled or not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].filetype ~= '' then
    return
  end
  local config = vim.deepcopy(vim.lsp.config.renderlint) --[[@as vim.lsp.Config]]
  local root_dir = type(config.root_dir) == 'function' and config.root_dir or find_root
  root_dir(buffer, function(root)
    config.root_dir = root
    vim.lsp.start(config, { bufnr = buffer })
  end)
end

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost' }, {
  group = group,
  callback = function(event)
    vim.schedule(function()
      attach_without_filetype(event.buf)
    end)
  end,
})

-- A plugin manager may load this file after the first buffers.
vim.schedule(function()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    attach_without_filetype(buffer)
  end
end)
