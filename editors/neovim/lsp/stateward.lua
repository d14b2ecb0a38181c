---@brief
---
--- Checks, completes and repairs the state files of coding-agent workflows.
--- It runs beside the usual JSON, YAML and Markdown servers, and is silent in other files.
---
--- It needs `stateward` on `PATH`.

--- A folder that holds one of these paths is a project.
local project_paths = {
  'docs/agent-tasks',
  'docs/agent-results',
  '.agentful',
  '.framework-blueprints',
  '.framework-dev',
  '.taskmaster/tasks',
  'tasks/tasks.json',
  'prd.json',
  'feature_list.json',
  '.planning',
  '.beads',
  '_bmad',
  '_bmad-output',
  'backlog.config.yml',
  'backlog/config.yml',
  'backlog/config.yaml',
  '.backlog',
  '.specify',
  '.kiro',
  'openspec',
  '.git',
}

--- A function, because as a plain marker 'docs/agent-tasks' would make 'docs' the root.
---@param name string an entry of `folder`
---@param folder string
---@return boolean
local function marks_project(name, folder)
  -- It holds 'tasks/tasks.json', but the project is the folder above.
  if vim.fs.basename(folder) == '.taskmaster' then
    return false
  end
  for _, path in ipairs(project_paths) do
    if path:match('^[^/]+') == name and vim.uv.fs_stat(vim.fs.joinpath(folder, path)) then
      return true
    end
  end
  -- Canon's files have no folder of their own, and their names vary.
  return name:match('^_?SESSION_STATE.*%.json$') ~= nil or name:match('^CANON_STATE_DELTA.*%.json$') ~= nil
end

---@type table<string, { command: string, desc: string }>
local file_commands = {
  LspStatewardFixAll = { command = 'stateward.fixAll', desc = 'Apply every safe fix' },
  LspStatewardStamp = { command = 'stateward.stamp', desc = 'Validate and stamp this result' },
  LspStatewardCheckpoint = { command = 'stateward.checkpoint', desc = 'Create a Framework Developer checkpoint' },
  LspStatewardDiff = { command = 'stateward.diff', desc = 'Show what changed since the last commit' },
  LspStatewardSummary = { command = 'stateward.summary', desc = 'Sum up this file' },
}

---@type vim.lsp.Config
return {
  cmd = { 'stateward', 'server' },
  filetypes = { 'json', 'jsonc', 'jsonl', 'yaml', 'markdown' },
  -- The configuration comes first, so that it lies inside the folder that the server watches.
  root_markers = { 'stateward.toml', marks_project },
  on_attach = function(client, bufnr)
    for name, spec in pairs(file_commands) do
      vim.api.nvim_buf_create_user_command(bufnr, name, function()
        local arguments = { vim.uri_from_bufnr(bufnr) }
        client:exec_cmd({ title = spec.desc, command = spec.command, arguments = arguments }, { bufnr = bufnr })
      end, { desc = spec.desc })
    end
  end,
}
