// Packages the extension with a server inside: npm run package -- [BINARY] [--out FILE] [--target PLATFORM]
// With --notices FILE, the notices of the server's own libraries go beside it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";

import { bundle } from "./bundle.mjs";

const extension = path.dirname(import.meta.dirname);
const repository = path.join(extension, "..", "..");

/** @returns {string} the path of a release build, wherever cargo is set up to put it */
function buildServer() {
  const messages = execFileSync(
    "cargo",
    ["build", "--release", "--locked", "--bin", "stateward", "--message-format=json-render-diagnostics"],
    { cwd: repository, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
  );
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .findLast((message) => message.executable).executable;
}

/** @param {string} binary */
function includeServer(binary) {
  const folder = path.join(extension, "bin");
  const copy = path.join(folder, binary.endsWith(".exe") ? "stateward.exe" : "stateward");
  const bytes = fs.readFileSync(binary);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  fs.writeFileSync(copy, bytes, { mode: 0o755 });
}

/**
 * npm runs a script in the package's folder, but a path is meant from where it was typed.
 * @param {string} given
 */
function fromCaller(given) {
  return path.resolve(process.env.INIT_CWD ?? ".", given);
}

const { values, positionals } = parseArgs({
  options: { out: { type: "string" }, target: { type: "string" }, notices: { type: "string" } },
  allowPositionals: true,
});
const givenBinary = positionals[0] ?? process.env.STATEWARD_BINARY;
const binary = givenBinary ? fromCaller(givenBinary) : buildServer();
if (!fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) {
  process.stderr.write(`No file at ${binary}. Give the path of a stateward binary, or none to build one.\n`);
  process.exit(2);
}

includeServer(binary);
if (values.notices) fs.copyFileSync(fromCaller(values.notices), path.join(extension, "bin", "third-party-notices.txt"));
await bundle(extension);
fs.copyFileSync(path.join(repository, "LICENSE"), path.join(extension, "LICENSE"));
await createVSIX({
  cwd: extension,
  packagePath: values.out ? fromCaller(values.out) : path.join(extension, "stateward.vsix"),
  // The package holds one platform's binary.
  target: values.target,
  dependencies: false,
  allowMissingRepository: true,
});
