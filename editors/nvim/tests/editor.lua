-- Run by .ci/editors, from editors/, with renderlint on PATH. It prints PASS last, since a prompt also exits with 0.

local function read_json(path)
  return vim.json.decode(table.concat(vim.fn.readfile(path), '\n'))
end

local cases = read_json('cases.json')
local vscode_patterns = read_json('vscode/src/patterns.json')
local scratch = vim.fn.tempname()

local function write(path, lines)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  vim.fn.writefile(lines, path)
  return path
end

local function eventually(what, condition)
  assert(vim.wait(60000, condition, 10), 'timed out: ' .. what)
end

local function attached(buffer)
  return #vim.lsp.get_clients({ name = 'renderlint', bufnr = buffer }) == 1
end

local function diagnostic(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == rule
  end)
end

-- A host's row: the diagnostic is shown, and its quick fix mends the buffer.
for _, row in ipairs(cases.fixes) do
  local root = vim.fs.joinpath(scratch, row.host)
  vim.fn.mkdir(root .. '/.git', 'p')
  for path, lines in pairs(row.files) do
    write(vim.fs.joinpath(root, path), lines)
  end
  vim.cmd.edit(vim.fs.joinpath(root, row.open))
  eventually(row.host .. ': a diagnostic', function()
    return diagnostic(row.rule) ~= nil
  end)
  local found = diagnostic(row.rule)
  assert(found.lnum + 1 == row.line, vim.inspect(found))
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  local offered = 0
  vim.lsp.buf.code_action({
    apply = true,
    context = { only = { 'quickfix' } },
    filter = function()
      offered = offered + 1
      return offered == 1
    end,
  })
  eventually(row.host .. ': the fix', function()
    return diagnostic(row.rule) == nil
  end)
  local expected = vim.deepcopy(row.files[row.open])
  expected[row.line] = row.fixed
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  assert(vim.deep_equal(lines, expected), vim.inspect(lines))
end

local function open(path)
  vim.cmd.edit(write(vim.fs.joinpath(scratch, 'paths', path), { 'text' }))
  return vim.api.nvim_get_current_buf()
end

-- Each host's files attach, and so does all that the VS Code client matches.
local ignored = vim.tbl_map(open, cases.ignored)
local paths = vim.iter(vim.tbl_values(cases.attached)):flatten():totable()
for kind, shape in pairs({ extensions = 'a.%s', directories = 'directory/%s/a', names = 'name/%s' }) do
  for _, word in ipairs(vscode_patterns[kind]) do
    table.insert(paths, shape:format(word))
  end
end
for _, path in ipairs(paths) do
  local buffer = open(path)
  eventually(path .. ' attaches', function()
    return attached(buffer)
  end)
end
for _, buffer in ipairs(ignored) do
  assert(not attached(buffer), vim.api.nvim_buf_get_name(buffer) .. ' attached')
end

local function health_says(text)
  vim.cmd('silent checkhealth renderlint')
  eventually(':checkhealth says ' .. text, function()
    return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'):find(text, 1, true) ~= nil
  end)
end

health_says('OK renderlint ')
-- Loading the plugin keeps the user's command.
vim.cmd('silent %bwipeout!')
vim.lsp.config('renderlint', { cmd = { scratch .. '/missing', 'lsp' } })
vim.cmd.runtime('plugin/renderlint.lua')
health_says('/missing` was not found')

print('\nPASS\n')
