local M = {}

---@param program string
local function check_program(program)
  if vim.fn.executable(program) == 0 then
    local advice = "Put it on PATH, or call vim.lsp.config('renderlint', { cmd = { '/path/to/renderlint', 'lsp' } })."
    vim.health.error(('`%s` was not found'):format(program), advice)
    return
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait(10000)
  if result.code == 0 then
    vim.health.ok(('%s, at %s'):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  else
    vim.health.error(('`%s --version` failed: %s'):format(program, vim.trim(result.stderr or '')))
  end
end

function M.check()
  vim.health.start('renderlint')
  if vim.fn.has('nvim-0.11') == 0 then
    vim.health.error('Neovim 0.11 or later is needed')
    return
  end
  local command = (vim.lsp.config.renderlint or {}).cmd
  if command == nil then
    vim.health.error('The plugin is not loaded', 'Run `:runtime plugin/renderlint.lua`.')
  elseif type(command) == 'table' then
    check_program(command[1])
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'renderlint' })) do
    local buffers = vim.tbl_count(client.attached_buffers)
    vim.health.info(('Running in %s, for %d buffer(s)'):format(client.root_dir or 'no folder', buffers))
  end
end

return M
