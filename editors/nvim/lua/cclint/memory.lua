-- What the user has chosen, kept for the next time that Neovim runs.
local M = {}

local function path()
  return vim.fs.joinpath(vim.fn.stdpath("state"), "cclint.json")
end

local function read()
  local is_read, all = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(path())))
  end)
  return is_read and type(all) == "table" and all or {}
end

function M.get(key)
  return read()[key]
end

function M.set(key, value)
  local all = read()
  all[key] = value
  -- Where nothing can be written, the choices are not kept.
  pcall(function()
    vim.fn.mkdir(vim.fs.dirname(path()), "p")
    vim.fn.writefile({ vim.json.encode(all) }, path())
  end)
end

return M
