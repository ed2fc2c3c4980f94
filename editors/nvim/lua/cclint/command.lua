-- The arguments of :CclintLayout.
local layout = require("cclint.layout")
local server = require("cclint.server")

local M = {}

--- The first word is a convention if the backend has one of that name; the rest is a signature.
local function read(text, listed)
  local first, rest = text:match("^%s*(%S*)%s*(.-)%s*$")
  local is_named = vim.iter(listed.conventions):any(function(convention)
    return convention.name == first
  end)
  local signature = is_named and rest or vim.trim(text)
  return { convention = is_named and first or listed.around, signature = signature ~= "" and signature or nil }
end

function M.run(text)
  local buffer = layout.source()
  local is_here = buffer == vim.api.nvim_get_current_buf()
  local position = is_here and vim.lsp.util.make_position_params(0, "utf-16").position or nil
  server.request(buffer, "cclint/conventions", { position = position }, function(listed)
    if listed.error then
      vim.notify("cclint: " .. listed.error.message, vim.log.levels.ERROR)
    else
      layout.open(buffer, read(text, listed))
    end
  end)
end

function M.complete(start)
  local names = vim.tbl_map(function(convention)
    return convention.name
  end, server.conventions_now(layout.source()))
  return vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, names)
end

return M
