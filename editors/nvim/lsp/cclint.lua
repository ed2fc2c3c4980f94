local MARKERS = { "cclint.toml", ".git" }

--- C++ belongs to a backend if there is TableGen beside it, or up to two folders above.
local function is_in_backend(path)
  return vim.iter(vim.fs.parents(path)):take(3):any(function(folder)
    return vim.iter(vim.fs.dir(folder)):any(function(name)
      return vim.endswith(name, ".td")
    end)
  end)
end

---@type vim.lsp.Config
return {
  cmd = { "cclint", "lsp" },
  filetypes = { "tablegen", "cpp" },
  root_dir = function(buffer, attach)
    if vim.bo[buffer].filetype == "tablegen" or is_in_backend(vim.api.nvim_buf_get_name(buffer)) then
      attach(vim.fs.root(buffer, MARKERS))
    end
  end,
  capabilities = { experimental = { cclintDidCheck = true } },
  commands = {
    ["cclint.showLayout"] = function(command, context)
      require("cclint.layout").open(context.bufnr, command.arguments[1])
    end,
  },
  handlers = {
    ["cclint/didCheck"] = function()
      require("cclint.machine").refresh()
      require("cclint.layout").refresh()
    end,
  },
}
