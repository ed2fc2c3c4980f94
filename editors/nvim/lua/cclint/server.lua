-- The server's custom requests. See docs/server.md.
local M = {}

--- @return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "cclint" })[1]
end

local function about(buffer, params)
  return vim.tbl_extend("force", params, { textDocument = vim.lsp.util.make_text_document_params(buffer) })
end

local function without_nulls(value)
  if type(value) == "table" then
    return vim.tbl_map(without_nulls, value)
  end
  return value ~= vim.NIL and value or nil
end

--- Calls `done` with the answer. A failure of any kind is an answer with an `error`.
function M.request(buffer, method, params, done)
  local client = M.client(buffer)
  local function handler(failure, answer)
    done(without_nulls(answer) or { error = failure or { message = "the server cannot read this file" } })
  end
  if not (client and client:request(method, about(buffer, params), handler, buffer)) then
    done({ error = { message = "no server is attached to this buffer; run :checkhealth cclint" } })
  end
end

--- Waits briefly, since command-line completion cannot be answered later.
function M.conventions_now(buffer)
  local client = M.client(buffer)
  local answer = client and client:request_sync("cclint/conventions", about(buffer, {}), 2000, buffer)
  return vim.tbl_get(answer or {}, "result", "conventions") or {}
end

return M
