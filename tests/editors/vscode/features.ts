// The extension's status item and commands, and how it sits beside the built-in JSON support.

import assert from "node:assert/strict";
import { test } from "node:test";

import { becomes, comesToMatch } from "../support/eventually.ts";
import { Folder } from "../support/folder.ts";
import { screenshot } from "../support/locations.ts";
import { recipe } from "../support/manual.ts";
import {
  agentfulProject,
  COMPLETION,
  completionWithStatus,
  FRAMEWORK_STATE,
  frameworkProject,
  RESULT,
  SOUND_STATE,
  STATE,
  STATE_WITHOUT_COMMA,
  STATE_WITHOUT_VERSION,
  unstampedResultProject,
} from "../support/samples.ts";
import { expectSoundAndSave } from "../support/scenarios.ts";
import type { CodeServer } from "./codeServer.ts";
import { VsCode } from "./driver.ts";

export function testFeatures(codeServer: () => CodeServer): void {
  test("VS Code shows the file's kind and state, and fixes all", async (context) => {
    const project = agentfulProject({ [STATE]: STATE_WITHOUT_VERSION, "other.json": "{}" });
    const vscode = await VsCode.open(codeServer(), context, project, STATE);

    await becomes(() => vscode.status(), "agentful-state: 1 error");
    await vscode.statusItem.click();
    await vscode.page.locator(".markers-panel").getByText("Missing required field 'version'").waitFor();

    await vscode.runCommand("Stateward: Fix All Safe Problems");
    await expectSoundAndSave(vscode, project, STATE, SOUND_STATE);
    await becomes(() => vscode.status(), "agentful-state: valid");

    await vscode.openFile(project.path("other.json"));
    await becomes(() => vscode.status(), "");

    await vscode.openFile(project.path(COMPLETION));
    await becomes(() => vscode.status(), "agentful-completion: valid");
    await vscode.statusItem.click();
    await comesToMatch(() => vscode.notificationText(), /1 of 2 features complete/);
  });

  test("VS Code shows a summary's text as text, not as a link to a command", async (context) => {
    const status = "[Ferry](command:noop)";
    const project = agentfulProject({ [STATE]: JSON.stringify({ ...JSON.parse(SOUND_STATE), status }) });
    const vscode = await VsCode.open(codeServer(), context, project, STATE);

    await vscode.runCommand("Stateward: Show Summary");
    await comesToMatch(() => vscode.notificationText(), /\[Ferry\].*noop/);
    assert.equal(await vscode.notifications.locator("a").count(), 0);
  });

  test("VS Code shows a closed, git-ignored file's problem, and still once as it opens and closes", async (context) => {
    const project = agentfulProject({ [STATE]: STATE_WITHOUT_VERSION, ".gitignore": ".agentful/\n" });
    const vscode = await VsCode.open(codeServer(), context, project);
    await becomes(() => vscode.problemCount(), 1);

    await vscode.openFile(project.path(STATE));
    await becomes(() => vscode.status(), "agentful-state: 1 error");
    await becomes(() => vscode.problemCount(), 1);

    await vscode.runCommand("View: Close All Editors");
    await becomes(() => vscode.status(), "");
    project.write(STATE, "{}");
    await becomes(() => vscode.problemCount(), 2);
    project.write(STATE, SOUND_STATE);
    await becomes(() => vscode.problemCount(), 0);
  });

  test("VS Code keeps its own JSON support, and fixes on save with the manual's recipe", async (context) => {
    const project = agentfulProject({ [STATE]: STATE_WITHOUT_COMMA });
    const settings = JSON.parse(recipe("vscode", "Fix on save", "json")) as object;
    const vscode = await VsCode.open(codeServer(), context, project, STATE, settings);

    await becomes(async () => (await vscode.problems("json")).count(), 1);
    await becomes(() => vscode.problemCount(), 1);
    await vscode.saveUntil(() => project.read(STATE), SOUND_STATE);
  });

  test("VS Code initializes a workflow in an empty folder", async (context) => {
    const project = new Folder();
    const vscode = await VsCode.open(codeServer(), context, project);

    await vscode.runCommand("Stateward: Initialize a Workflow");
    await vscode.choose("agentful");
    await comesToMatch(() => vscode.status(), /^agentful-.*: valid$/);
    assert.equal(project.json(STATE).version, "1.0.0");
    assert.deepEqual(project.json(COMPLETION).features, {});
  });

  test("VS Code stamps a result", async (context) => {
    const project = unstampedResultProject();
    const vscode = await VsCode.open(codeServer(), context, project, RESULT);

    await becomes(() => vscode.status(), "result: 1 error");
    await vscode.lens("Validate and stamp").waitFor();
    await vscode.runCommand("Stateward: Stamp Result");
    await becomes(() => vscode.status(), "result: valid");
    await vscode.lens("no problems").waitFor();
    await vscode.save();
    await comesToMatch(() => project.read(RESULT), /"evidence": "Exit 0: VALID RESULT CONTRACT: docs\/agent-results/);
  });

  test("VS Code creates a checkpoint", async (context) => {
    const project = frameworkProject();
    const vscode = await VsCode.open(codeServer(), context, project, FRAMEWORK_STATE);

    await vscode.runCommand("Stateward: Create Checkpoint");
    await comesToMatch(() => vscode.text(), /state-summary-phase-2\.md/);
    assert.ok(project.has(".framework-blueprints/02-structure/state-summary-phase-2.md"));
  });

  test("VS Code offers a problem's fix, as in the manual's screenshot", async (context) => {
    const project = agentfulProject({ [COMPLETION]: completionWithStatus("done") });
    const vscode = await VsCode.open(codeServer(), context, project, COMPLETION);
    await vscode.runCommand("View: Toggle Primary Side Bar Visibility");
    await vscode.page.setViewportSize({ width: 1000, height: 520 });

    await becomes(() => vscode.status(), "agentful-completion: 1 warning");
    await vscode.lens("1 of 2 features complete").waitFor();
    await vscode.goToProblem();
    // A resting pointer would bring up a tooltip with the file's whole path.
    await vscode.page.mouse.move(0, 0);
    await vscode.page.keyboard.press("ArrowLeft");
    await vscode.showFix('Change to "complete"');
    await vscode.page.screenshot({ path: screenshot });
  });
}
