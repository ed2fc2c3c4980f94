-- The layout preview: what the user has chosen, and the keys that change it.
local float = require("cclint.float")
local machine = require("cclint.machine")
local memory = require("cclint.memory")
local server = require("cclint.server")

local M = {}

--- The open preview. `choice` holds the parameters of cclint/layout and what to show `beside` it,
--- and `answer` its last result. Choices are kept for the backend that has that `root`.
--- @type { window: integer, buffer: integer, choice: table, answer: table?, asked: integer, root: string? }?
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

local function text_of(answer)
  return answer.text or describe(answer.error, preview.choice.signature)
end

local function verdict(answer)
  if answer.error then
    return "error: " .. answer.error.message
  end
  local lines = vim.tbl_map(function(change)
    return "  " .. change.text
  end, answer.changes)
  return ("Against HEAD: %s. %s\n%s"):format(answer.verdict, answer.lead or "", table.concat(lines, "\n"))
end

--- `ask` drops the answer to a question that is out of date.
local function show_beside(ask, answer, beside)
  local same = { signature = answer.signature, results = answer.results, callingConv = answer.layout.calling_conv }
  -- Another machine's lowering picks its own convention.
  local other = beside == "HEAD" and { revision = beside } or { machine = beside, convention = "" }
  ask("cclint/layout", vim.tbl_extend("force", preview.choice, same, other), function(second)
    local titles = beside == "HEAD" and { "Working copy\n", "HEAD\n" } or { "", "" }
    local both = float.side_by_side(titles[1] .. answer.text, titles[2] .. text_of(second))
    float.show(preview.window, both)
    if beside == "HEAD" then
      ask("cclint/diff", {}, function(changes)
        float.show(preview.window, both .. "\n\n" .. verdict(changes))
      end)
    end
  end)
end

function M.refresh()
  if not is_open() or not vim.api.nvim_buf_is_loaded(preview.buffer) then
    return close()
  end
  preview.asked = preview.asked + 1
  local asker, asked = preview, preview.asked
  local function ask(method, params, done)
    server.request(asker.buffer, method, params, function(answer)
      if preview == asker and preview.asked == asked and is_open() then
        done(answer)
      end
    end)
  end
  ask("cclint/layout", preview.choice, function(answer)
    preview.answer = answer
    if answer.text and preview.choice.beside then
      show_beside(ask, answer, preview.choice.beside)
    else
      float.show(preview.window, text_of(answer))
    end
  end)
end

--- `false` takes a choice back.
local function choose(change)
  if is_open() then
    for key, value in pairs(change) do
      preview.choice[key] = value or nil
    end
    memory.set("choice " .. tostring(preview.root), preview.choice)
    memory.set("signature", preview.choice.signature)
    M.refresh()
  end
end

function M.select_machine(text)
  machine.select(M.source(), text or "", function(chosen)
    choose({ machine = chosen or false, assume = false })
  end)
end

local function ask_beside()
  local entries = { { label = "Nothing", machine = false }, { label = "HEAD", machine = "HEAD" } }
  machine.ask(preview.buffer, "Compare with", entries, function(beside)
    choose({ beside = beside })
  end)
end

local function switch_role()
  choose({ results = not vim.tbl_get(preview, "answer", "results"), convention = false })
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
      return is_open()
        and convention.name == (preview.choice.convention or vim.tbl_get(preview, "answer", "convention"))
    end)
    local entries = offers(chosen or { queries = {} }, listed.conventions or {})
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
  local entries = { { label = "Automatic", change = { convention = false, assume = false } } }
  for _, it in ipairs(all) do
    local change = { convention = it.name, callingConv = false, assume = false, results = false }
    table.insert(entries, { label = it.name, change = change })
  end
  return entries
end

local function ask_calling_conv()
  machine.list(preview.buffer, function(listed)
    vim.ui.select(listed.callingConvs or {}, { prompt = "Calling convention" }, function(id)
      choose({ callingConv = id })
    end)
  end)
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

--- What `call` leaves out is as it was the last time.
function M.open(buffer, call)
  close()
  local window = float.open({
    s = ask_signature,
    c = menu("Convention", conventions),
    a = menu("Toggle an assumption", toggles),
    i = ask_calling_conv,
    m = M.select_machine,
    r = switch_role,
    d = ask_beside,
    ["<CR>"] = go_to_rule,
    q = close,
    ["<Esc>"] = close,
  })
  local opened = { window = window, buffer = buffer, choice = {}, asked = 0 }
  preview = opened
  float.show(window, "Reading the backend…")
  machine.list(buffer, function(listed)
    local kept = memory.get("choice " .. tostring(listed.root)) or {}
    local is_named = call.convention or call.results ~= nil
    opened.root, opened.choice = listed.root, is_named and { beside = kept.beside } or kept
    if preview == opened then
      choose(vim.tbl_extend("force", { signature = memory.get("signature") }, call, { uri = false }))
    end
  end)
end

return M
