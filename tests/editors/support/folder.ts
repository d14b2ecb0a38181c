// Scratch folders: projects for an editor to open, and homes for its settings.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { serverBinary } from "./locations.ts";

export type Files = Record<string, string>;

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stateward-")));
process.on("exit", () => {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

export class Folder {
  readonly root: string;

  constructor(files: Files = {}, name = "project") {
    this.root = path.join(fs.mkdtempSync(scratch + path.sep), name);
    fs.mkdirSync(this.root);
    for (const [file, text] of Object.entries(files)) this.write(file, text);
  }

  path(file: string): string {
    return path.join(this.root, file);
  }

  write(file: string, text: string, mode?: number): void {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text, { mode });
  }

  read(file: string): string {
    return fs.readFileSync(this.path(file), "utf8");
  }

  json(file: string): Record<string, unknown> {
    return JSON.parse(this.read(file)) as Record<string, unknown>;
  }

  has(file: string): boolean {
    return fs.existsSync(this.path(file));
  }

  /** Makes it a repository if need be, and commits all that it holds. */
  commit(): this {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
    for (const step of [["init"], ["add", "--all"], ["commit", "--message", "Save the state"]]) {
      execFileSync("git", [...identity, ...step], { cwd: this.root, env, stdio: "pipe" });
    }
    return this;
  }

  /** The bytes of each backup of `file`. */
  backups(file: string): Buffer[] {
    const parent = path.dirname(this.path(file));
    return fs
      .readdirSync(parent)
      .filter((name) => name.startsWith(`${path.basename(file)}.backup-`))
      .map((name) => fs.readFileSync(path.join(parent, name)));
  }
}

/** The whole environment of an editor, so that nothing of the user's reaches it. Its PATH begins with `bin`. */
export class Home extends Folder {
  constructor(files: Files = {}) {
    super(files, "home");
    fs.mkdirSync(this.path("bin"));
  }

  get environment(): NodeJS.ProcessEnv {
    const withoutServer = (process.env.PATH ?? "")
      .split(path.delimiter)
      .filter((folder) => !fs.existsSync(path.join(folder, "stateward")));
    return { HOME: this.root, LANG: "C.UTF-8", PATH: [this.path("bin"), ...withoutServer].join(path.delimiter) };
  }

  putServerOnPath(): void {
    fs.symlinkSync(serverBinary, this.path("bin/stateward"));
  }
}
