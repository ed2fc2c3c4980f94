-- The layout preview: what the user has chosen, and the keys that change it.
local float = require("cclint.float")
local server = require("cclint.server")

local M = {}

--- The open preview. `choice` holds the parameters of cclint/layout, and `answer` its last result.
--- @type { window: integer, buffer: integer, choice: table, answer: table?, asked: integer }?
local preview

local function is_open()
  return preview ~= nil and vim.api.nvim_win_is_valid(preview.window)
end

local function close()
  if is_open() then
    vim.api.nvim_win_close(preview.window, true)
  end
  preview = nil
end

local function describe(failure, signature)
  local text = "error: " .. failure.message
  if not failure.range then
    return text
  end
  local before = signature:sub(1, vim.str_byteindex(signature, "utf-16", failure.range.start, false))
  local carets = ("^"):rep(math.max(1, failure.range["end"] - failure.range.start))
  return ("%s\n  %s\n  %s%s"):format(text, signature, (" "):rep(vim.fn.strdisplaywidth(before)), carets)
end

function M.refresh()
  if not is_open() or not vim.api.nvim_buf_is_loaded(preview.buffer) then
    return close()
  end
  preview.asked = preview.asked + 1
  local asker, asked = preview, preview.asked
  server.request(preview.buffer, "cclint/layout", preview.choice, function(answer)
    if preview == asker and preview.asked == asked and is_open() then
      preview.answer = answer
      float.show(preview.window, answer.text or describe(answer.error, preview.choice.signature))
    end
  end)
end

local function choose(change)
  if is_open() then
    preview.choice = vim.tbl_extend("force", preview.choice, change)
    M.refresh()
  end
end

local function ask_signature()
  local default = preview.choice.signature or vim.tbl_get(preview, "answer", "signature")
  vim.ui.input({ prompt = "Signature: ", default = default }, function(signature)
    choose({ signature = signature })
  end)
end

--- Makes a key that offers a list. `offers` takes the chosen convention and all of them, and gives
--- `{ label, change }` for each entry.
local function menu(prompt, offers)
  local function offer(listed)
    local chosen = vim.iter(listed.conventions or {}):find(function(convention)
      return is_open() and convention.name == (preview.choice.convention or listed.default)
    end)
    local entries = offers(chosen or { queries = {}, callingConvs = {} }, listed.conventions or {})
    if #entries == 0 then
      return vim.notify("cclint: there is nothing to choose here")
    end
    local function format_item(entry)
      return entry.label
    end
    vim.ui.select(entries, { prompt = prompt, format_item = format_item }, function(entry)
      choose(entry and entry.change or {})
    end)
  end
  return function()
    server.request(preview.buffer, "cclint/conventions", {}, offer)
  end
end

local function conventions(_, all)
  return vim.tbl_map(function(it)
    return { label = it.name, change = { convention = it.name, callingConv = it.callingConv, assume = {} } }
  end, all)
end

local function calling_convs(chosen)
  return vim.tbl_map(function(id)
    return { label = id, change = { callingConv = id } }
  end, chosen.callingConvs)
end

local function toggles(chosen)
  return vim.tbl_map(function(query)
    local assume, negated = preview.choice.assume or {}, "!" .. query.name
    local holds = vim.list_contains(assume, query.name) or (query.holds and not vim.list_contains(assume, negated))
    local toggled = vim.tbl_filter(function(it)
      return it ~= query.name and it ~= negated
    end, assume)
    table.insert(toggled, holds and negated or query.name)
    return { label = (holds and "[x] " or "[ ] ") .. query.name, change = { assume = toggled } }
  end, chosen.queries)
end

local function go_to_rule()
  local argument, part = float.part_at_cursor()
  local steps = argument and vim.tbl_get(preview, "answer", "steps", argument, part) or {}
  local location = vim.tbl_get(steps, #steps, "location")
  if not location then
    return vim.notify("cclint: no rule placed what is under the cursor")
  end
  close()
  vim.lsp.util.show_document(location, "utf-16", { focus = true })
end

--- The buffer that a command is about: in the preview, the one that it shows.
function M.source()
  local is_inside = is_open() and preview.window == vim.api.nvim_get_current_win()
  return is_inside and preview.buffer or vim.api.nvim_get_current_buf()
end

function M.open(buffer, choice)
  close()
  local window = float.open({
    s = ask_signature,
    c = menu("Convention", conventions),
    a = menu("Toggle an assumption", toggles),
    i = menu("CallingConv id", calling_convs),
    ["<CR>"] = go_to_rule,
    q = close,
    ["<Esc>"] = close,
  })
  preview = { window = window, buffer = buffer, choice = choice, asked = 0 }
  float.show(window, "Reading the backend…")
  M.refresh()
end

return M
