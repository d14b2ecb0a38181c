// What must work in every editor.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import type { Editor, OpenEditor } from "./editor.ts";
import { becomes, comesToMatch, eventually } from "./eventually.ts";
import type { Folder } from "./folder.ts";
import {
  agentfulProject,
  COMPLETION,
  completionWithStatus,
  DECISIONS,
  SOUND_STATE,
  STATE,
  STATE_WITHOUT_COMMA,
  STATE_WITHOUT_VERSION,
  withCrlf,
} from "./samples.ts";

export function testCommonScenarios(name: string, open: OpenEditor): void {
  test(`${name} marks a wrong value once, on the right text after an emoji, and fixes it`, async (context) => {
    const project = agentfulProject({ [COMPLETION]: completionWithStatus("done") });
    const editor = await open(context, project, COMPLETION);

    await becomes(() => editor.problemCount(), 1);
    await becomes(() => editor.goToProblem(), '"done"');
    // By now a second copy, pushed beside a pulled one, would have arrived.
    await becomes(() => editor.problemCount(), 1);

    await editor.applyFix('Change to "complete"');
    await expectSoundAndSave(editor, project, COMPLETION, completionWithStatus("complete"));
  });

  test(`${name} adds a missing field to a CRLF file`, async (context) => {
    const project = agentfulProject({ [STATE]: withCrlf(STATE_WITHOUT_VERSION) });
    const editor = await open(context, project, STATE);

    await fixOnlyProblem(editor, 'Add "version"');
    await becomes(() => editor.text(), withCrlf(SOUND_STATE));
    assert.equal(project.read(STATE), withCrlf(STATE_WITHOUT_VERSION), "the fix went past the buffer to the disk");
    await expectSoundAndSave(editor, project, STATE, withCrlf(SOUND_STATE));
  });

  test(`${name} initializes a missing file on disk and shows it`, async (context) => {
    const project = agentfulProject();
    fs.rmSync(project.path(DECISIONS));
    const editor = await open(context, project, STATE);

    await fixOnlyProblem(editor, "Create");
    await becomes(() => editor.activeFileName(), "decisions.json");
    assert.deepEqual(Object.keys(project.json(DECISIONS)), ["decisions", "lastUpdated"]);
    await becomes(() => editor.text(), project.read(DECISIONS));
    await becomes(() => editor.problemCount(), 0);
  });

  test(`${name} repairs a syntax error after an emoji`, async (context) => {
    const project = agentfulProject({ [STATE]: STATE_WITHOUT_COMMA });
    const editor = await open(context, project, STATE);

    await fixOnlyProblem(editor, "Add the missing comma");
    await expectSoundAndSave(editor, project, STATE, SOUND_STATE);
  });

  test(`${name} backs up the exact bytes of an unreadable file and resets it`, async (context) => {
    const prose = withCrlf("I could not finish 🐢\nThe café was closed\n");
    const project = agentfulProject({ [STATE]: prose });
    const editor = await open(context, project, STATE);

    await fixOnlyProblem(editor, "Back up this file and reset");
    const reset = await eventually(async () => {
      const text = await editor.text();
      assert.deepEqual(Object.keys(JSON.parse(text) as object), ["initialized", "version", "agents", "skills"]);
      return text;
    });
    assert.doesNotMatch(reset, /(?<!\r)\n/, "a line lost its CRLF");
    assert.deepEqual(project.backups(STATE), [Buffer.from(prose)]);

    await expectSoundAndSave(editor, project, STATE, reset);
    assert.deepEqual(project.backups(STATE), [Buffer.from(prose)]);
  });

  test(`${name} completes a value after an emoji`, async (context) => {
    const project = agentfulProject({ [COMPLETION]: completionWithStatus("") });
    const editor = await open(context, project, COMPLETION);

    await becomes(() => editor.problemCount(), 1);
    await editor.complete(4, '" }'.length, "in_progress");
    await expectSoundAndSave(editor, project, COMPLETION, completionWithStatus("in_progress"));
  });

  test(`${name} completes a whole entry in a CRLF file`, async (context) => {
    const noDecisions = '{\n  "decisions": [\n    \n  ],\n  "lastUpdated": 0\n}\n';
    const project = agentfulProject({ [DECISIONS]: withCrlf(noDecisions) });
    const editor = await open(context, project, DECISIONS);

    // The problem is there to show that the server has the file.
    await becomes(() => editor.problemCount(), 1);
    await editor.complete(3, 0, "New entry");
    await comesToMatch(() => editor.text(), /"id": "decision-001"/);
    await editor.save();
    await comesToMatch(() => project.read(DECISIONS), /\r\n {6}"id": "decision-001",\r\n {6}"question": "",\r\n/);
    assert.doesNotMatch(project.read(DECISIONS), /\r(?!\n)|(?<!\r)\n/);
  });
}

export async function fixOnlyProblem(editor: Editor, title: string): Promise<void> {
  await becomes(() => editor.problemCount(), 1);
  await editor.goToProblem();
  await editor.applyFix(title);
}

export async function expectSoundAndSave(editor: Editor, project: Folder, file: string, text: string): Promise<void> {
  await becomes(() => editor.text(), text);
  await becomes(() => editor.problemCount(), 0);
  await editor.save();
  await becomes(() => project.read(file), text);
}
