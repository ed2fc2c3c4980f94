-- One session, on the faulty mixed-widths example and then on a backend with machines. The steps run in order.
-- CCLINT_BINARY=… nvim --clean --headless -n -l test/run.lua

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
local binary = vim.fs.abspath(assert(vim.env.CCLINT_BINARY, "CCLINT_BINARY must name the cclint program"))

-- Neovim removes the folder of its temporary names when it exits.
local home = vim.fn.tempname()
local example = vim.fs.normalize(plugin .. "/../../examples/mixed-widths/faulty")
vim.fn.mkdir(home .. "/bin", "p")
for name in vim.fs.dir(example) do
  assert(vim.uv.fs_copyfile(vim.fs.joinpath(example, name), vim.fs.joinpath(home, name)))
end
assert(vim.uv.fs_symlink(binary, home .. "/bin/cclint"))
vim.env.PATH = home .. "/bin:" .. vim.env.PATH
vim.env.XDG_CACHE_HOME = home .. "/cache"
vim.env.XDG_STATE_HOME = home .. "/state"
vim.opt.runtimepath:prepend(plugin)
vim.cmd.runtime("plugin/cclint.lua")

vim.lsp.enable("cclint")
vim.cmd.edit(home .. "/TapeCallingConv.td")
local source, source_window = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()

local function step(name, body)
  body()
  io.stdout:write("ok: ", name, "\n")
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function floating_text()
  local floats = vim.iter(vim.api.nvim_list_wins()):filter(function(window)
    return vim.api.nvim_win_get_config(window).relative ~= ""
  end)
  return floats:map(vim.api.nvim_win_get_buf):map(text_of):join("\n")
end

local function await(what, condition)
  assert(vim.wait(120000, condition, 20), ("never saw %s; floating:\n%s"):format(what, floating_text()))
end

local function await_float(pattern)
  await(pattern, function()
    return floating_text():find(pattern) ~= nil
  end)
end

local function finding(lint)
  return vim.iter(vim.diagnostic.get(source)):find(function(diagnostic)
    return diagnostic.code == lint
  end)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mx", false)
end

local function go_to(text)
  assert(vim.fn.search("\\V" .. text, "cw") > 0, text .. " is not in the buffer")
end

--- Answers the next menu with its first entry that matches.
local function will_pick(pattern)
  vim.ui.select = function(items, options, done)
    done(vim.iter(items):find(function(item)
      return (options.format_item or tostring)(item):find(pattern)
    end))
  end
end

step("the findings are diagnostics", function()
  await("the findings", function()
    return finding("register-overlap") ~= nil and finding("no-location") ~= nil
  end)
  assert(finding("register-overlap").message:find("R_%d+_"))
end)

step("the parser is built, and highlights", function()
  await("the parser", function()
    return require("cclint.parser").state ~= "building"
  end)
  assert(vim.treesitter.highlighter.active[source], require("cclint.parser").failure)
  assert(not vim.treesitter.get_parser(source):parse(true)[1]:root():has_error())
  go_to("def CC_Tape")
  assert(vim.list_contains(vim.treesitter.get_captures_at_cursor(), "keyword"))
end)

step("hover explains a convention", function()
  go_to("CC_Tape :")
  press("K")
  await_float("R_37_w")
  vim.cmd.fclose()
end)

step(":CclintLayout lays out a signature, and <CR> goes to the rule", function()
  vim.cmd("CclintLayout i8, i16, i32")
  await_float("R_33_b.*R_33_w.*R_33_d")
  go_to("R_33_w")
  press("<CR>")
  assert(floating_text() == "" and vim.api.nvim_get_current_line():find("R_37_w"))
end)

step("<CR> tells the parts of a split value apart, in the table and in the picture", function()
  local rules = { ["stack+0  i32"] = "CCAssignToStack", ["i64 1/2"] = "R_41_d", ["i64 2/2"] = "CCAssignToStack" }
  for text, rule in pairs(rules) do
    vim.cmd("CclintLayout CC_Tape i32, i64")
    await_float("i64 2/2")
    go_to(text)
    press("<CR>")
    assert(floating_text() == "" and vim.api.nvim_get_current_line():find(rule), text)
  end
end)

step("conventions are completed, and a wrong signature is pointed out", function()
  assert(vim.deep_equal(vim.fn.getcompletion("CclintLayout CC_Tape_", "cmdline"), { "CC_Tape_VarArg" }))
  vim.cmd("CclintLayout CC_Tape_VarArg i8, i3x")
  await_float("  i8, i3x\n      %^%^%^$")
  press("q")
  assert(floating_text() == "")
end)

step("a fix removes its finding and updates the preview", function()
  vim.cmd("CclintLayout CC_Tape " .. ("i8"):rep(9, ", "))
  await_float("9  i8 +nowhere")
  vim.api.nvim_set_current_win(source_window)
  vim.api.nvim_win_set_cursor(0, { finding("no-location").lnum + 1, finding("no-location").col })
  will_pick("stack rule for i8")
  press("gra")
  await("the finding go", function()
    return finding("no-location") == nil
  end)
  await_float("9  i8 +stack%+0")
end)

step("the code lens opens the preview, whose keys change it", function()
  vim.api.nvim_buf_set_lines(source, 0, 0, false, {
    "def CC_Wide : CallingConv<[",
    '  CCIf<"State.getMachineFunction().getSubtarget<TapeSubtarget>().isWide()", CCAssignToStack<16, 16>>,',
    '  CCIfCC<"CallingConv::Fast", CCAssignToStack<8, 8>>,',
    "  CCAssignToStack<4, 4>]>;",
  })
  local client = require("cclint.server").client(source)
  local document = { textDocument = vim.lsp.util.make_text_document_params(source) }
  local lenses = client:request_sync("textDocument/codeLens", document, 120000, source).result
  client:exec_cmd(lenses[#lenses].command, { bufnr = source })
  await_float("^CC_Tape_VarArg%(")
  vim.ui.input = function(_, done)
    done("i32, i32")
  end
  press("s")
  await_float("^CC_Tape_VarArg%(i32, i32%)")
  for _, case in ipairs({
    { key = "c", pick = "CC_Wide", place = "^CC_Wide.*stack%+4" },
    { key = "i", pick = "Fast", place = "2  i32 +stack%+8" },
    { key = "a", pick = "%[ %] isWide", place = "2  i32 +stack%+16" },
    { key = "a", pick = "%[x%] isWide", place = "2  i32 +stack%+8" },
  }) do
    will_pick(case.pick)
    press(case.key)
    await_float(case.place)
  end
  press("<Esc>")
end)

step("a machine is chosen, named and kept", function()
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder, "p")
  local fixture = table.concat(vim.fn.readfile(plugin .. "/../../checker/src/fixture.txt"), "\n")
  for file in vim.gsplit("Oak.td\n" .. fixture, "\n// ", { plain = true }) do
    local lines = vim.split(file, "\n")
    vim.fn.writefile(vim.list_slice(lines, 2), vim.fs.joinpath(folder, lines[1]))
  end
  local identity = "-c user.name=test -c user.email=test@example.invalid"
  for _, command in ipairs({ "git init", "git add .", "git " .. identity .. " commit --message=Oak" }) do
    assert(vim.system(vim.split(command, " "), { cwd = folder }):wait().code == 0, command)
  end
  vim.cmd("hide edit " .. folder .. "/Oak.td")
  await("the default machine", function()
    return vim.b.cclint_machine ~= nil
  end)
  vim.cmd("CclintMachine --features +tiny")
  await("the chosen machine", function()
    return vim.b.cclint_machine:find("+tiny", 1, true) ~= nil
  end)
  vim.cmd("CclintLayout f64")
  await_float("1  f64 +stack%+4")
  assert(vim.fn.readfile(home .. "/state/nvim/cclint.json")[1]:find("+tiny", 1, true))
end)

step("the preview shows results, another machine and HEAD", function()
  press("q")
  vim.cmd("CclintLayout i32, i32, i32")
  await_float("3  i32 +R2")
  press("r")
  await_float("hidden pointer")
  press("r")
  will_pick("default machine")
  press("d")
  await_float("3  i32 +R2[^\n]*3  i32 +R2")
  will_pick("HEAD")
  press("d")
  await_float("Against HEAD: equal")
  vim.cmd.wincmd("p")
  vim.cmd("%s/R0, R1, R2]/R0, R1, R3]/")
  await_float("3  i32 +R3[^\n]*3  i32 +R2.*Against HEAD: different")
  vim.cmd.fclose()
end)

step("a finding in C++ is a diagnostic there", function()
  vim.cmd("hide edit " .. vim.fn.expand("%:h") .. "/OakLowering.cpp")
  vim.cmd("%s/Oak::R2, Oak::R3}/Oak::R15}/")
  await("the finding", function()
    return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
      return diagnostic.code == "reserved-register"
    end)
  end)
end)

step(":checkhealth passes, and says what to do about a missing server", function()
  local function health()
    vim.cmd("silent checkhealth cclint")
    await("the report", function()
      return text_of(0):find("TableGen parser") ~= nil
    end)
    local report = text_of(0)
    vim.cmd.bwipeout()
    return report
  end
  local report = health()
  assert(report:find("OK cclint %d") and not report:find("ERROR") and not report:find("WARNING"), report)
  vim.lsp.config("cclint", { cmd = { home .. "/missing", "lsp" } })
  assert(health():find("ERROR.*cargo install"))
end)

step("the help file has its tags", function()
  vim.cmd.helptags(plugin .. "/doc")
  vim.cmd.help(":CclintLayout")
  assert(vim.api.nvim_get_current_line():find("*:CclintLayout*", 1, true))
end)
