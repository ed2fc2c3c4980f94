if vim.g.cclint_treesitter ~= false and vim.g.cclint_treesitter ~= 0 then
  require("cclint.parser").attach(vim.api.nvim_get_current_buf())
end
