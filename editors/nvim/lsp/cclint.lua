---@type vim.lsp.Config
return {
  cmd = { "cclint", "lsp" },
  filetypes = { "tablegen" },
  root_markers = { "cclint.toml", ".git" },
  capabilities = { experimental = { cclintDidCheck = true } },
  commands = {
    ["cclint.showLayout"] = function(command, context)
      require("cclint.layout").open(context.bufnr, { convention = command.arguments[1].convention })
    end,
  },
  handlers = {
    ["cclint/didCheck"] = function()
      require("cclint.layout").refresh()
    end,
  },
}
