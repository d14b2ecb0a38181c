// Outside a git repository, only the markers that we ship lead an editor to the project.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Editor, OpenEditor } from "./editor.ts";
import { eventually } from "./eventually.ts";
import { type Files, Folder } from "./folder.ts";
import { FRAMEWORK_STATE, STATE } from "./samples.ts";

const task = { id: 1, title: "Sail", description: "Leave port", status: "underway", dependencies: [] };

/** A faulty file of each workflow. */
const FAULTY: Files = {
  "docs/agent-tasks/ACTIVE_TASK.json": "{}",
  "docs/agent-results/2026/one.json": "{}",
  [STATE]: "{}",
  [FRAMEWORK_STATE]: "{}",
  ".framework-dev/00-project-state.json": "{}",
  "SESSION_STATE.json": '{"state_seq": 1}',
  "_SESSION_STATE.json": '{"state_seq": 1}',
  ".taskmaster/tasks/tasks.json": JSON.stringify({ master: { tasks: [task] } }),
  "tasks/tasks.json": JSON.stringify({ tasks: [task] }),
  "prd.json": JSON.stringify({ userStories: [{ id: "US-1", title: "Sail", passes: "false" }] }),
  "feature_list.json": '[{"passes": "false"}]',
  ".planning/HANDOFF.json": "{}",
};

export function testRootMarkers(name: string, open: OpenEditor<Editor & { root(): Promise<string> }>): void {
  for (const [file, text] of Object.entries(FAULTY)) {
    test(`${name} finds the project of ${file} and checks it`, async (context) => {
      const project = new Folder({ [file]: text });
      const editor = await open(context, project, file);

      assert.equal(await editor.root(), project.root);
      await eventually(async () => {
        assert.notEqual(await editor.problemCount(), 0);
      });
    });
  }
}
