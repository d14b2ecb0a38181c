/** The palette's commands. The client library registers the server's own ids, so these must differ from them. */
export const CommandId = {
  fixAll: "stateward.action.fixAll",
  initialize: "stateward.action.initialize",
  stamp: "stateward.action.stamp",
  checkpoint: "stateward.action.checkpoint",
  summary: "stateward.action.summary",
  diff: "stateward.action.diff",
  restart: "stateward.action.restart",
  showLog: "stateward.action.showLog",
} as const;
