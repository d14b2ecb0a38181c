#!/usr/bin/env node
// Starts the binary from this platform's package. Hooks and the merge driver do not come through here.
"use strict";

const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");
const process = require("node:process");

// As a shell says it. 1 and 2 are the program's own verdicts on files.
const CANNOT_RUN = 127;
const KILLED = 128;

/**
 * @param {string} cause
 * @returns {never}
 */
function giveUp(cause) {
  process.stderr.write(`stateward cannot start: ${cause}\n`);
  process.exit(CANNOT_RUN);
}

function findBinary() {
  const name = `stateward-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/stateward${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return giveUp(`the package ${name} is not installed. It is an optional dependency, so those must not be left out.`);
  }
}

const { error, signal, status } = spawnSync(findBinary(), process.argv.slice(2), { stdio: "inherit" });
if (error) giveUp(error.message);
process.exit(signal ? KILLED + constants.signals[signal] : status);
