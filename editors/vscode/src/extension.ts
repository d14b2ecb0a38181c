import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { SERVER_PATH_SETTING } from "./locate";
import { Server } from "./server";
import { StatusItem } from "./statusItem";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Stateward", { log: true });
  const server = new Server(context.extensionPath, log);
  running = server;

  context.subscriptions.push(
    log,
    new StatusItem(server),
    ...registerCommands(server, log),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(SERVER_PATH_SETTING)) await server.restart();
    }),
    // A path that was passed over for lack of trust counts from now on.
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
