// Which binary the extension runs.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { becomes, comesToMatch } from "../support/eventually.ts";
import type { Folder } from "../support/folder.ts";
import { serverBinary } from "../support/locations.ts";
import { agentfulProject, STATE } from "../support/samples.ts";
import type { CodeServer } from "./codeServer.ts";
import { VsCode } from "./driver.ts";

const SETTING = "stateward.server.path";
const SOUND = "agentful-state: valid";
const WITH_TRUST = { "security.workspace.trust.enabled": true };

/** Puts a script at `file` that runs the real server. Gives a way to read the first argument of each run. */
function recordingServer(folder: Folder, file: string): () => string[] {
  const record = `${file}.runs`;
  folder.write(record, "");
  folder.write(file, `#!/bin/sh\necho "$1" >> "$0.runs"\nexec '${serverBinary}' "$@"\n`, 0o755);
  return () => folder.read(record).split("\n").filter(Boolean);
}

export function testServerChoice(codeServer: () => CodeServer): void {
  test("VS Code runs the setting's server, else PATH's, else its own", async (context) => {
    const { home } = codeServer();
    // VS Code can miss a file that is created together with its folder.
    const project = agentfulProject({ ".vscode/settings.json": "{}" });
    const vscode = await VsCode.open(codeServer(), context, project, STATE);

    await becomes(() => vscode.status(), SOUND);
    await vscode.runCommand("Stateward: Show Log");
    const log = vscode.page.locator(".output-view .view-lines");
    await comesToMatch(() => log.innerText(), /Using\sstateward\s\d[^]*extensions[^]*bin\/stateward/);

    const runsFromPath = recordingServer(home, "bin/stateward");
    context.after(() => {
      fs.rmSync(home.path("bin/stateward"));
    });
    await vscode.runCommand("Stateward: Restart Server");
    await becomes(runsFromPath, ["--version", "server"]);

    const runsFromSetting = recordingServer(project, "tools/server");
    project.write(".vscode/settings.json", JSON.stringify({ [SETTING]: "tools/server" }));
    await becomes(runsFromSetting, ["--version", "server"]);
    await vscode.focusEditor();
    await becomes(() => vscode.status(), SOUND);
    assert.deepEqual(runsFromPath(), ["--version", "server"]);
  });

  test("VS Code says what to do when no server runs, and recovers", async (context) => {
    const { bundledServer } = codeServer();
    fs.chmodSync(bundledServer, 0o644);
    context.after(() => {
      fs.chmodSync(bundledServer, 0o755);
    });
    const vscode = await VsCode.open(codeServer(), context, agentfulProject(), STATE, { [SETTING]: "~/absent" });

    await comesToMatch(() => vscode.notificationText(), /"~\/absent", which does not run/);
    await comesToMatch(() => vscode.notificationText(), /No stateward server runs.*on PATH/);
    await becomes(() => vscode.status(), "stateward: not running");

    fs.chmodSync(bundledServer, 0o755);
    await vscode.runCommand("Stateward: Restart Server");
    await becomes(() => vscode.status(), SOUND);
  });

  test("VS Code lets a workspace choose the server only once it is trusted", async (context) => {
    const project = agentfulProject();
    const runsOfItsChoice = recordingServer(project, "tools/chosen");
    const runsOfRelativePath = recordingServer(project, "tools/relative");
    project.write(".vscode/settings.json", JSON.stringify({ [SETTING]: project.path("tools/chosen") }));
    const userSettings = { ...WITH_TRUST, [SETTING]: "tools/relative" };
    const vscode = await VsCode.open(codeServer(), context, project, STATE, userSettings);

    await becomes(() => vscode.status(), SOUND);
    assert.deepEqual([runsOfItsChoice(), runsOfRelativePath()], [[], []]);

    await vscode.page.locator(".statusbar").getByText("Restricted Mode").click();
    await vscode.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await becomes(() => runsOfItsChoice().includes("server"), true);
  });
}
