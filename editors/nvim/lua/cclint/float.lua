-- A floating window of plain text, in which each argument has a colour.
local M = {}

local namespace = vim.api.nvim_create_namespace("cclint.layout")
local COLOURS = { "DiagnosticInfo", "DiagnosticWarn", "DiagnosticOk", "Special", "Statement", "Constant" }
local KEYS = " s signature  c convention  a assume  i id  ⏎ rule  q close "

local function colour(buffer, lines)
  for index, group in ipairs(COLOURS) do
    vim.api.nvim_set_hl(0, "CclintArgument" .. index, { link = group, default = true })
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, line in ipairs(lines) do
    for start, number, stop in line:gmatch("()#(%d+)()") do
      local group = "CclintArgument" .. (number - 1) % #COLOURS + 1
      vim.api.nvim_buf_set_extmark(buffer, namespace, row - 1, start - 1, { end_col = stop - 1, hl_group = group })
    end
  end
end

--- In the top right corner, which leaves the rules in view while they are edited.
local function placement(lines)
  local width = vim.iter(lines):map(vim.fn.strdisplaywidth):fold(vim.fn.strdisplaywidth(KEYS), math.max)
  return {
    relative = "editor",
    anchor = "NE",
    row = 1,
    col = vim.o.columns,
    width = math.max(1, math.min(width, vim.o.columns - 2)),
    height = math.max(1, math.min(#lines, vim.o.lines - 6)),
  }
end

--- Opens and enters the window.
--- @param keys table<string, function>
function M.open(keys)
  local buffer = vim.api.nvim_create_buf(false, true)
  local border = vim.o.winborder == "" and "rounded" or nil
  local look = { style = "minimal", border = border, title = " cclint ", footer = KEYS }
  local window = vim.api.nvim_open_win(buffer, true, vim.tbl_extend("error", placement({}), look))
  vim.wo[window].wrap = false
  vim.wo[window].winfixbuf = true
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].filetype = "cclintlayout"
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = buffer, nowait = true })
  end
  return window
end

function M.show(window, text)
  local buffer = vim.api.nvim_win_get_buf(window)
  local lines = vim.split(text, "\n", { trimempty = true })
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  colour(buffer, lines)
  vim.api.nvim_win_set_config(window, placement(lines))
end

--- The number of the argument at the cursor: the last `#N` that starts at or before it, on its
--- line or above, or else the first on its line.
function M.argument_at_cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  for at = row, 1, -1 do
    local found
    for start, number in vim.fn.getline(at):gmatch("()#(%d+)") do
      if not found or (at == row and start <= column + 1) then
        found = tonumber(number)
      end
    end
    if found then
      return found
    end
  end
end

return M
