import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";

import { run } from "../support/processes.ts";
import { testRootMarkers } from "../support/rootMarkers.ts";
import { testCommonScenarios } from "../support/scenarios.ts";
import { Helix, homeWithShippedConfig, HX } from "./driver.ts";

testCommonScenarios("Helix", (context, project, file) => Helix.open(context, project, file));
testRootMarkers("Helix", (context, project, file) => Helix.open(context, project, file));

test("Helix keeps the usual JSON server beside stateward", async () => {
  const home = homeWithShippedConfig();
  const health = stripVTControlCharacters(await run(HX, ["--health", "json"], { cwd: home.root, env: home.environment }));

  assert.match(health, /vscode-json-language-server/);
  assert.match(health, /✓ stateward/);
});
