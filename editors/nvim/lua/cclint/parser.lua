-- Compiles the repository's tree-sitter grammar on first use, and highlights with it.
local M = {}

-- Not "tablegen": nvim-treesitter has a parser and queries of that name, with other nodes.
M.language = "cclint_tablegen"

local here = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2))
local grammar = vim.fs.normalize(vim.fs.joinpath(vim.fs.dirname(here), "../../../../syntax"))
local sources = { grammar .. "/src/parser.c", grammar .. "/src/scanner.c" }

--- @type "unused"|"building"|"ready"|"failed"
M.state = "unused"
--- @type string?
M.failure = nil

local waiting = {}

local function read(path)
  return table.concat(vim.fn.readfile(path), "\n")
end

--- Named after its sources, so that an update of the plugin builds it afresh.
local function library()
  local digest = vim.fn.sha256(table.concat(vim.tbl_map(read, sources))):sub(1, 16)
  return vim.fs.joinpath(vim.fn.stdpath("cache"), "cclint", "tablegen-" .. digest .. ".so")
end

local function highlight(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "tablegen" then
    vim.treesitter.stop(buffer)
    vim.treesitter.start(buffer, M.language)
  end
end

local function load(path)
  assert(vim.treesitter.language.add(M.language, { path = path, symbol_name = "tablegen" }))
  for _, query in ipairs({ "highlights", "folds", "injections" }) do
    vim.treesitter.query.set(M.language, query, read(("%s/queries/%s.scm"):format(grammar, query)))
  end
  vim.treesitter.language.register(M.language, "tablegen")
  M.state = "ready"
  vim.iter(waiting):each(highlight)
end

--- Without the parser, Neovim's own syntax file still highlights, so only :checkhealth tells.
local function attempt(step)
  local ok, failure = pcall(step)
  if not ok then
    M.state, M.failure = "failed", tostring(failure)
  end
end

local function build()
  assert(vim.uv.fs_stat(sources[1]), "the grammar is not at " .. grammar)
  local path = library()
  if vim.uv.fs_stat(path) then
    return load(path)
  end
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  -- Another Neovim must never load a half-written file.
  local unfinished = ("%s.%d"):format(path, vim.fn.getpid())
  local command = vim.split(vim.env.CC or "cc", " ", { trimempty = true })
  vim.list_extend(command, { "-shared", "-fPIC", "-O1", "-I", grammar .. "/src", "-o", unfinished, unpack(sources) })
  local function finish(compiler)
    attempt(function()
      assert(compiler.code == 0, compiler.stderr)
      assert(vim.uv.fs_rename(unfinished, path))
      load(path)
    end)
  end
  vim.system(command, { text = true }, vim.schedule_wrap(finish))
end

function M.prepare()
  if M.state == "unused" then
    M.state = "building"
    attempt(build)
  end
end

function M.attach(buffer)
  if M.state == "ready" then
    return highlight(buffer)
  end
  table.insert(waiting, buffer)
  M.prepare()
end

return M
