// Where things are. The `run` script sets the variables.

import path from "node:path";

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. Start the tests with tests/editors/run.`);
  return value;
}

export const repository = path.resolve(import.meta.dirname, "../../..");
export const output = path.join(repository, "tests/editors/output");
export const serverBinary = required("STATEWARD_BINARY");
export const installedEditors = required("STATEWARD_EDITORS");
export const screenshot = required("STATEWARD_SCREENSHOT");
