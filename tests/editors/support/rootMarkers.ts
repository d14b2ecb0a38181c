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
  ".planning/phases/01-sail/01-01-PLAN.md": "---\nwave: [\n---\n",
  ".beads/issues.jsonl": '{"id": "bd-1", "title": "Sail",}\n',
  "_bmad-output/implementation-artifacts/sprint-status.yaml": "development_status:\n  1-1-sail: [\n",
  "backlog/tasks/task-1 - Sail.md": "---\nid: task-1\n---\n",
  "specs/001-sail/tasks.md": "- [ ] T001 Moor\n- [ ] T001 Sail\n",
  ".kiro/specs/sail/tasks.md": "- [ ] 1. Moor\n- [ ] 1. Sail\n",
  "openspec/changes/sail/tasks.md": "## 1. Crossing\n\n- [ ] 1.1 Moor\n- [ ] 1.1 Sail\n",
};

/** What a workflow's tool creates beside that file, where the file alone does not show whose it is. */
const BESIDE: Record<string, Files> = {
  "backlog/tasks/task-1 - Sail.md": { "backlog/config.yml": 'project_name: "Ferry"\n' },
  "specs/001-sail/tasks.md": { ".specify/memory/constitution.md": "" },
};

export function testRootMarkers(name: string, open: OpenEditor<Editor & { root(): Promise<string> }>): void {
  for (const [file, text] of Object.entries(FAULTY)) {
    test(`${name} finds the project of ${file} and checks it`, async (context) => {
      const project = new Folder({ ...BESIDE[file], [file]: text });
      const editor = await open(context, project, file);

      assert.equal(await editor.root(), project.root);
      await eventually(async () => {
        assert.notEqual(await editor.problemCount(), 0);
      });
    });
  }
}
