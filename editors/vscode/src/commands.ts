// The Command Palette's commands.

import * as vscode from "vscode";

import { CommandId } from "./commandIds";
import { describeError, notify } from "./notify";
import type { ServerCommand } from "./protocol";
import type { Server } from "./server";

export function registerCommands(server: Server, log: vscode.LogOutputChannel): vscode.Disposable[] {
  return [
    register(CommandId.fixAll, () => runOnActiveFile(server, "stateward.fixAll")),
    register(CommandId.stamp, () => runOnActiveFile(server, "stateward.stamp")),
    register(CommandId.checkpoint, () => runOnActiveFile(server, "stateward.checkpoint")),
    register(CommandId.summary, () => runOnActiveFile(server, "stateward.summary")),
    register(CommandId.diff, () => runOnActiveFile(server, "stateward.diff")),
    register(CommandId.initialize, () => initializeWorkflow(server)),
    register(CommandId.restart, () => server.restart()),
    register(CommandId.showLog, () => {
      log.show();
    }),
  ];
}

function register(id: string, run: () => Promise<void> | void): vscode.Disposable {
  return vscode.commands.registerCommand(id, async () => {
    try {
      await run();
    } catch (error) {
      void notify("error", describeError(error));
    }
  });
}

async function runOnActiveFile(server: Server, command: ServerCommand): Promise<void> {
  const file = vscode.window.activeTextEditor?.document.uri;
  if (file?.scheme !== "file") throw new Error("Open a workflow's file first.");
  await server.execute(command, file);
}

async function initializeWorkflow(server: Server): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder first.");
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  if (!folder) return;

  const templates = await server.templates(folder.uri);
  const choice = await vscode.window.showQuickPick(
    templates.map(({ name, description }) => ({ label: name, detail: description })),
    { placeHolder: "The workflow or file to create. Files that exist are kept.", matchOnDetail: true },
  );
  if (choice) await server.execute("stateward.init", folder.uri, choice.label);
}
