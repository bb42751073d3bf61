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

---@type vim.lsp.Config
local defaults = { cmd = { 'renderlint', 'lsp' }, root_dir = find_root }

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
  group = vim.api.nvim_create_augroup('renderlint', {}),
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
