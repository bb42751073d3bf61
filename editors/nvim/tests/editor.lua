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

-- In a chart with one environment: hover, definition, references, completion, explanation, lens and preview.
local chart = vim.fs.joinpath(scratch, 'chart')
vim.fn.mkdir(chart .. '/.git', 'p')
for path, lines in pairs(cases.chart) do
  write(vim.fs.joinpath(chart, path), lines)
end
vim.cmd.edit(chart .. '/charts/shop/templates/web.yaml')
local template = vim.api.nvim_get_current_buf()
eventually('the misspelt name', function()
  return diagnostic('misspelt-name') ~= nil
end)

local function another_window_shows(text)
  eventually('a window with ' .. text, function()
    return vim.iter(vim.api.nvim_list_wins()):map(vim.api.nvim_win_get_buf):any(function(buffer)
      local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
      return buffer ~= template and table.concat(lines, '\n'):find(text, 1, true) ~= nil
    end)
  end)
end

local function places(ask)
  local found
  vim.api.nvim_win_set_cursor(0, { 6, 25 })
  ask({
    on_list = function(answer)
      found = vim.tbl_map(function(item)
        return vim.fs.basename(item.filename) .. ':' .. item.lnum
      end, answer.items)
    end,
  })
  eventually('a list of places', function()
    return found ~= nil
  end)
  return found
end

assert(vim.list_contains(places(vim.lsp.buf.definition), 'values.yaml:2'))
assert(vim.list_contains(
  places(function(options)
    vim.lsp.buf.references(nil, options)
  end),
  'web.yaml:6'
))
vim.lsp.buf.hover()
another_window_shows('In prod: `12`')

local misspelt = diagnostic('misspelt-name')
vim.api.nvim_win_set_cursor(0, { misspelt.lnum + 1, misspelt.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == 'Explain misspelt-name'
  end,
})
another_window_shows('# misspelt-name')
vim.cmd('silent only')

vim.api.nvim_win_set_cursor(0, { 1, 0 })
eventually('the lens', function()
  return #vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = template } or template) == 1
end)
vim.lsp.codelens.run()
another_window_shows('replicas: 2\n')
vim.ui.select = function(names, _, choose) ---@diagnostic disable-line: duplicate-set-field
  choose(names[1])
end
vim.cmd.RenderlintEnvironment()
another_window_shows('replicas: 12\n')
vim.api.nvim_buf_set_lines(template, 3, 4, true, { '  name: typed' })
another_window_shows('name: typed')
vim.cmd.RenderlintPreview()
another_window_shows('replicas: 2\n')
vim.cmd('silent only')

local client = vim.lsp.get_clients({ name = 'renderlint', bufnr = template })[1]
vim.api.nvim_buf_set_lines(template, 3, 4, true, { '  name: {{ .Values.rep ' })
vim.api.nvim_win_set_cursor(0, { 4, 22 })
local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
local completion = assert(client:request_sync('textDocument/completion', cursor, 60000, template)).result
assert(vim.inspect(completion):find('How many pods serve the shop', 1, true), vim.inspect(completion))
vim.cmd('silent edit!')

eventually('the misspelt name again', function()
  return diagnostic('misspelt-name') ~= nil
end)
client:notify('workspace/didChangeConfiguration', { settings = { renderlint = { lowestLevel = 'error' } } })
eventually('only errors', function()
  return diagnostic('misspelt-name') == nil
end)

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
