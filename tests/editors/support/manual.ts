import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { repository } from "./locations.ts";

/** The code under a heading of an editor's page, so that the tests run what the reader is told to paste. */
export function recipe(editor: string, heading: string, language: string): string {
  const page = fs.readFileSync(path.join(repository, "docs/editors", `${editor}.md`), "utf8");
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const code = section?.split("```" + `${language}\n`)[1]?.split("```")[0];
  assert.ok(code, `${editor}.md has no ${language} under "${heading}"`);
  return code;
}
