// YAML, JSON Lines and Markdown, in every editor.

import fs from "node:fs";
import { test } from "node:test";

import type { OpenEditor } from "./editor.ts";
import { becomes } from "./eventually.ts";
import { Folder } from "./folder.ts";
import { expectSoundAndSave, fixOnlyProblem } from "./scenarios.ts";

const JOB = { properties: { state: { enum: ["open", "running", "done"] } } };

interface Sample {
  file: string;
  schema: object;
  /** The file with this state, after an emoji. */
  text: (state: string) => string;
  /** The state's line, and what follows the state there. */
  line: number;
  after: string;
}

const SAMPLES: Record<string, Sample> = {
  YAML: {
    file: "jobs.yaml",
    schema: { properties: { jobs: { items: JOB } } },
    text: (state) => `# Kept by the crew\njobs:\n  - id: moor # 🐢\n    state: ${state}\n`,
    line: 4,
    after: "",
  },
  "JSON Lines": {
    file: "jobs.jsonl",
    schema: { items: JOB },
    text: (state) => `{"id":"moor","state":"done"}\n{"id":"sail 🐢","state":"${state}"}\n`,
    line: 2,
    after: '"}',
  },
  Markdown: {
    file: "job.md",
    schema: JOB,
    text: (state) => `---\ntitle: Moor 🐢\nstate: ${state}\n---\n\nThe body: {is [never] read\n`,
    line: 3,
    after: "",
  },
};

function projectWith({ file, schema, text }: Sample, state: string): Folder {
  return new Folder({
    "stateward.toml": `[[format]]\nkind = "jobs"\nfiles = ["${file}"]\nschema = "jobs.schema.json"\n`,
    "jobs.schema.json": JSON.stringify(schema),
    [file]: text(state),
  });
}

export function testDialects(name: string, open: OpenEditor): void {
  for (const [language, sample] of Object.entries(SAMPLES)) {
    test(`${name} checks ${language} only while the file is ours, and fixes it`, async (context) => {
      const project = projectWith(sample, "Running");
      const [editor, settings] = [await open(context, project, sample.file), project.read("stateward.toml")];
      await becomes(() => editor.problemCount(), 1);

      fs.rmSync(project.path("stateward.toml"));
      await becomes(() => editor.problemCount(), 0);
      project.write("stateward.toml", settings);

      await fixOnlyProblem(editor, "Change to");
      await expectSoundAndSave(editor, project, sample.file, sample.text("running"));
    });

    test(`${name} completes a value in ${language}`, async (context) => {
      const project = projectWith(sample, "ru");
      const editor = await open(context, project, sample.file);

      await becomes(() => editor.problemCount(), 1);
      await editor.complete(sample.line, sample.after.length, "running");
      await expectSoundAndSave(editor, project, sample.file, sample.text("running"));
    });
  }
}
