--- Applies stateward's safe fixes to a buffer before it is written.
local M = {}

local TIMEOUT_MS = 3000

--- Waits for the edit, because `vim.lsp.buf.code_action` would apply it after the write.
---@param client vim.lsp.Client
---@param bufnr integer
local function fix_all(client, bufnr)
  local start = { line = 0, character = 0 }
  local response = client:request_sync('textDocument/codeAction', {
    textDocument = vim.lsp.util.make_text_document_params(bufnr),
    range = { start = start, ['end'] = start },
    context = { only = { 'source.fixAll.stateward' }, diagnostics = {} },
  }, TIMEOUT_MS, bufnr)
  if not response or response.err then
    vim.notify('stateward did not answer; the file is saved without fixes', vim.log.levels.WARN)
    return
  end
  local action = (response.result or {})[1]
  if action and action.edit then
    vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
  end
end

function M.enable()
  vim.api.nvim_create_autocmd('BufWritePre', {
    group = vim.api.nvim_create_augroup('stateward.fix_on_save', {}),
    desc = "Apply stateward's safe fixes",
    callback = function(event)
      local client = vim.lsp.get_clients({ name = 'stateward', bufnr = event.buf })[1]
      if client then
        fix_all(client, event.buf)
      end
    end,
  })
end

return M
