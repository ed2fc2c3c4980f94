-- A floating window of plain text, in which each argument has a colour.
local M = {}

local namespace = vim.api.nvim_create_namespace("cclint.layout")
local COLOURS = { "DiagnosticInfo", "DiagnosticOk", "Identifier", "Special", "Statement", "Constant" }
local DIVIDER = "┃ "
local KEYS = " s signature  m machine  i id  r role  c convention  d compare  ⏎ rule  q close "

--- Where a line numbers arguments: in the table's first column, or as `#2` in the picture.
local function numbers(line)
  local found = {}
  local marked = line:gsub("^( *) (%d+  )", "%1#%2")
  for start, number, stop in marked:gmatch("()#(%d+)()") do
    table.insert(found, { argument = tonumber(number), start = start - 1, stop = stop - 1 })
  end
  return found
end

local function colour(buffer, lines)
  for index, group in ipairs(COLOURS) do
    vim.api.nvim_set_hl(0, "CclintArgument" .. index, { link = group, default = true })
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, line in ipairs(lines) do
    for _, it in ipairs(numbers(line)) do
      local group = "CclintArgument" .. (it.argument - 1) % #COLOURS + 1
      vim.api.nvim_buf_set_extmark(buffer, namespace, row - 1, it.start, { end_col = it.stop, hl_group = group })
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

--- Two texts side by side.
function M.side_by_side(left, right)
  local lefts, rights = vim.split(left, "\n", { trimempty = true }), vim.split(right, "\n", { trimempty = true })
  local width, lines = vim.iter(lefts):map(vim.fn.strdisplaywidth):fold(0, math.max) + 2, {}
  for row = 1, math.max(#lefts, #rights) do
    local start = lefts[row] or ""
    lines[row] = start .. (" "):rep(width - vim.fn.strdisplaywidth(start)) .. DIVIDER .. (rights[row] or "")
  end
  return table.concat(lines, "\n")
end

--- The number of the argument at the cursor, and of its part: a line of the table, or `1/2` in the picture.
function M.part_at_cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  for at = row, 1, -1 do
    local line = vim.split(vim.fn.getline(at), DIVIDER)[1]:gsub("%s+$", "")
    local found = numbers(line)
    if #found > 0 or line == "" then
      local nearest = vim.iter(found):rfind(function(it)
        return it.start <= column
      end) or found[1] or {}
      local drawn = line:sub((nearest.stop or 0) + 1):match("^[^#]-(%d+)/%d")
      return nearest.argument, tonumber(drawn) or row - at + 1
    end
  end
end

return M
