-- The machine of each backend, which hovers and layouts follow.
local memory = require("cclint.memory")
local server = require("cclint.server")

local M = {}

local FLAGS = { "triple", "cpu", "features", "abi" }

--- Calls `done` with the answer to cclint/machines. Tells a new server what was chosen before.
function M.list(buffer, done)
  server.request(buffer, "cclint/machines", {}, function(listed)
    local kept = listed.root and not listed.selected and memory.get("machine " .. listed.root)
    if not kept then
      return done(listed)
    end
    server.request(buffer, "cclint/selectMachine", { machine = kept }, function(answer)
      done(answer.error and listed or answer)
    end)
  end)
end

--- Sets b:cclint_machine, for a status line.
function M.refresh()
  for _, client in ipairs(vim.lsp.get_clients({ name = "cclint" })) do
    for buffer in pairs(client.attached_buffers) do
      M.list(buffer, function(listed)
        if vim.api.nvim_buf_is_valid(buffer) then
          vim.b[buffer].cclint_machine = vim.tbl_get(listed, "current", "label")
          vim.cmd.redrawstatus({ bang = true })
        end
      end)
    end
  end
end

--- Reads `riscv64 --features +d`. Gives nothing and the cause if it cannot.
function M.parse(text)
  local words, machine = vim.iter(text:gmatch("%S+")), {}
  for word in words do
    local flag, value = word:match("^%-%-([^=]*)=?(.*)$")
    if flag and not vim.list_contains(FLAGS, flag) or not flag and machine.triple then
      return nil, ("cannot read `%s`; write a triple, and --cpu, --features or --abi"):format(word)
    end
    machine[flag or "triple"] = not flag and word or value ~= "" and value or words:next() or ""
  end
  return machine
end

local function complain(message)
  vim.notify("cclint: " .. message, vim.log.levels.ERROR)
end

--- Offers the backend's machines after `entries`, and calls `done` with the `machine` of the one that is picked.
function M.ask(buffer, prompt, entries, done)
  local other = { label = "Another triple, CPU or features…" }
  local function typed(text)
    local machine, failure = M.parse(text or "")
    return failure and complain(failure) or text and machine and done(machine)
  end
  local function picked(entry)
    if entry == other then
      vim.ui.input({ prompt = "Triple [--cpu C] [--features +a,-b] [--abi A]: " }, typed)
    elseif entry then
      done(entry.machine)
    end
  end
  M.list(buffer, function(listed)
    local all = vim.iter({ entries, listed.machines or {}, listed.current and { other } or {} }):flatten():totable()
    local function format_item(entry)
      return entry.label
    end
    vim.ui.select(all, { prompt = prompt, format_item = format_item }, picked)
  end)
end

--- An empty `text` offers a list.
function M.select(buffer, text, done)
  local function select(machine)
    server.request(buffer, "cclint/selectMachine", { machine = machine }, function(answer)
      if answer.error then
        return complain(answer.error.message)
      end
      memory.set("machine " .. answer.root, machine)
      M.refresh()
      done(machine)
    end)
  end
  if text == "" then
    return M.ask(buffer, "Machine", { { label = "As the settings say" } }, select)
  end
  local machine, failure = M.parse(text)
  return machine and select(machine) or failure and complain(failure)
end

return M
