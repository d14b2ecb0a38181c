// Finds a server that runs: the setting's, then one on PATH, then the extension's own.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";

import { describeError, notify } from "./notify";

export const SERVER_PATH_SETTING = "stateward.server.path";

const BINARY_NAME = process.platform === "win32" ? "stateward.exe" : "stateward";
const PROBE_TIMEOUT_MS = 15_000;

export async function locateServer(extensionPath: string, log: vscode.LogOutputChannel): Promise<string | undefined> {
  const setting = readSetting();
  if (setting) {
    const configured = resolveSetting(setting);
    if (!configured) {
      log.warn(`Ignoring ${SERVER_PATH_SETTING}: a relative path needs a trusted workspace folder.`);
    } else if (await runs(configured, log)) {
      return configured;
    } else {
      void notify("warning", `${SERVER_PATH_SETTING} is "${setting}", which does not run as stateward.`);
    }
  }
  for (const candidate of [...onSearchPath(), path.join(extensionPath, "bin", BINARY_NAME)]) {
    if (await runs(candidate, log)) return candidate;
  }
  return undefined;
}

/** In an untrusted workspace this is the user's own value, since the manifest restricts the setting. */
function readSetting(): string {
  const value = vscode.workspace.getConfiguration().get<unknown>(SERVER_PATH_SETTING);
  return typeof value === "string" ? value.trim() : "";
}

function resolveSetting(setting: string): string | undefined {
  if (/^~[/\\]/.test(setting)) return path.join(os.homedir(), setting.slice(2));
  if (path.isAbsolute(setting)) return setting;
  // Even when the user wrote the relative path, it is the workspace that supplies the file.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder && path.resolve(folder.uri.fsPath, setting);
}

function onSearchPath(): string[] {
  return (
    (process.env.PATH ?? "")
      .split(path.delimiter)
      // A relative entry, such as ".", could lead into the workspace.
      .filter((folder) => path.isAbsolute(folder))
      .map((folder) => path.join(folder, BINARY_NAME))
      .filter((binary) => fs.existsSync(binary))
  );
}

async function runs(binary: string, log: vscode.LogOutputChannel): Promise<boolean> {
  try {
    const { stdout } = await promisify(execFile)(binary, ["--version"], { timeout: PROBE_TIMEOUT_MS });
    if (!stdout.startsWith("stateward ")) throw new Error("it is another program");
    log.info(`Using ${stdout.trim()} at ${binary}`);
    return true;
  } catch (error) {
    log.warn(`Cannot use ${binary}: ${describeError(error)}`);
    return false;
  }
}
