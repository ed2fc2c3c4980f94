local parser = require("cclint.parser")

local M = {}

local function check_program(command)
  if vim.fn.executable(command) == 0 then
    return vim.health.error(("`%s` was not found"):format(command), {
      "Run `cargo install --locked --path .` in a checkout of cclint,",
      "or name the program: vim.lsp.config('cclint', { cmd = { '/path/to/cclint', 'lsp' } })",
    })
  end
  local path = vim.fn.exepath(command)
  local version = vim.trim(vim.system({ path, "--version" }, { text = true }):wait(30000).stdout or "")
  if vim.startswith(version, "cclint ") then
    vim.health.ok(("%s at %s"):format(version, path))
  else
    vim.health.error(("%s does not answer --version as cclint does"):format(path))
  end
end

local function check_server()
  vim.health.start("Server")
  local command = vim.lsp.config.cclint.cmd
  if type(command) == "table" then
    check_program(command[1])
  end
  local clients = vim.lsp.get_clients({ name = "cclint" })
  for _, client in ipairs(clients) do
    vim.health.ok("Running in " .. (client.root_dir or "single-file mode"))
  end
  -- Neovim has is_enabled from 0.11.2.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("cclint") then
    vim.health.warn("Not enabled", "Add vim.lsp.enable('cclint') to init.lua.")
  elseif #clients == 0 then
    vim.health.info("Not running. It starts when a .td file is opened.")
  end
end

local function check_parser()
  vim.health.start("Tree-sitter")
  if vim.g.cclint_treesitter == false or vim.g.cclint_treesitter == 0 then
    return vim.health.info("Turned off by g:cclint_treesitter")
  end
  parser.prepare()
  vim.wait(60000, function()
    return parser.state ~= "building"
  end)
  if parser.state == "ready" then
    vim.health.ok("The TableGen parser is loaded")
  else
    vim.health.warn("No TableGen parser: " .. (parser.failure or "it is still being compiled"), {
      "It needs the whole cclint repository, and a C compiler as `cc` or in $CC.",
    })
  end
end

function M.check()
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("cclint needs Neovim 0.11 or later")
  end
  check_server()
  check_parser()
end

return M
