// The files that the editors are given.

import fs from "node:fs";
import path from "node:path";

import { type Files, Folder } from "./folder.ts";
import { repository } from "./locations.ts";

export const STATE = ".agentful/state.json";
export const COMPLETION = ".agentful/completion.json";
export const DECISIONS = ".agentful/decisions.json";
export const TASKS = ".taskmaster/tasks/tasks.json";
export const RESULT = "docs/agent-results/retry-042-result.json";
export const FRAMEWORK_STATE = ".framework-blueprints/00-project-state.json";

export function fixture(name: string): string {
  return fs.readFileSync(path.join(repository, "tests/fixtures", `${name}.json`), "utf8");
}

/** A sound agentful project, but for `changes`. */
export function agentfulProject(changes: Files = {}): Folder {
  const names = ["state", "completion", "decisions", "conversation-state", "conversation-history"];
  const sound = Object.fromEntries(names.map((name) => [`.agentful/${name}.json`, fixture(`agentful-${name}`)]));
  return new Folder({ ...sound, ...changes }, "ferry café");
}

/** On line 4 the status follows text whose length differs in bytes, UTF-16 units and characters. */
export function completionWithStatus(status: string): string {
  return `{
  "features": {
    "login": { "note": "shipped", "status": "complete" },
    "upload": { "note": "🐢 on café wifi", "status": "${status}" }
  },
  "gates": { "tests_passing": true },
  "overall_progress": 50
}
`;
}

export const SOUND_STATE = `{
  "initialized": "2026-03-04T08:00:00.000Z",
  "agents": ["🐢 backend", "reviewer"],
  "version": "1.0.0"
}
`;

export const STATE_WITHOUT_VERSION = SOUND_STATE.replace(',\n  "version": "1.0.0"', "");
export const STATE_WITHOUT_COMMA = SOUND_STATE.replace('backend",', 'backend"');

/** Line 4 refers to the story on line 3. */
export function storiesWithFirstId(id: string): string {
  return `{
  "userStories": [
    { "title": "Moor 🐢", "passes": true, "id": "${id}" },
    { "id": "US-2", "title": "Sail 🐢", "passes": false, "dependsOn": ["${id}"] }
  ]
}
`;
}

export function withCrlf(text: string): string {
  return text.replaceAll("\n", "\r\n");
}

export function unstampedResultProject(): Folder {
  const draft = JSON.parse(fixture("result-v2")) as Record<string, unknown>;
  delete draft.result_validation;
  return new Folder({ [RESULT]: `${JSON.stringify(draft, null, 2)}\n` });
}

/** A result that lists a file which its task does not allow, where the project makes that an error. */
export function outOfScopeProject(): Folder {
  const project = unstampedResultProject();
  project.write("docs/agent-tasks/ACTIVE_TASK.json", fixture("task-implement").replaceAll("src/upload/", "src/other/"));
  project.write("stateward.toml", '[severity]\nout-of-scope = "error"\n');
  return project.commit();
}

/** Line 4 has the first task's id, and the second task depends on it. */
export function tasksWithFirstId(id: number): string {
  return `{
  "master": {
    "tasks": [
      { "title": "Moor", "description": "Tie up", "status": "done", "dependencies": [], "id": ${id} },
      { "id": 2, "title": "Sail", "description": "Leave port", "status": "pending", "dependencies": [${id}] }
    ]
  }
}
`;
}

export const MOOR_TASK = "backlog/tasks/task-1 - Moor.md";
export const SAIL_TASK = "backlog/tasks/task-2 - Sail.md";

/** Its line 5 is the dependency. */
export function backlogTask(id: string, title: string, dependency = ""): string {
  return `---\nid: ${id}\ntitle: ${title}\nstatus: To Do\ndependencies: [${dependency}]\n---\n\n## Description\n`;
}

export function backlogProject(): Folder {
  return new Folder({
    "backlog/config.yml": 'project_name: "Ferry"\n',
    [MOOR_TASK]: backlogTask("task-1", "Moor"),
    [SAIL_TASK]: backlogTask("task-2", "Sail", "task-1"),
  }).commit();
}

export function frameworkProject(): Folder {
  return new Folder({ [FRAMEWORK_STATE]: fixture("framework-state") });
}
