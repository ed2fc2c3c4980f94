vim.api.nvim_create_user_command("CclintLayout", function(command)
  require("cclint.command").run(command.args)
end, {
  nargs = "*",
  desc = "Show where the arguments of a signature go",
  complete = function(start)
    return require("cclint.command").complete(start)
  end,
})

vim.api.nvim_create_user_command("CclintMachine", function(command)
  require("cclint.layout").select_machine(command.args)
end, { nargs = "*", desc = "Choose the machine that hovers and layouts are for" })
