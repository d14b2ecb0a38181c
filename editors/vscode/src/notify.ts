// Notifications that show their text as text.

import * as vscode from "vscode";

export type Level = "error" | "warning" | "info";

const SHOW = {
  error: vscode.window.showErrorMessage,
  warning: vscode.window.showWarningMessage,
  info: vscode.window.showInformationMessage,
};

/** Resolves to the button that was pressed. */
export async function notify(level: Level, text: string, ...buttons: string[]): Promise<string | undefined> {
  // Messages quote the project's files, and VS Code turns `[label](command:id)` into a link that runs a command.
  return SHOW[level](text.replaceAll("](", "]\u200b("), ...buttons);
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
