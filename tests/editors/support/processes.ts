import { type ChildProcess, execFile, type ExecFileOptions } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

/** Runs a program to its end, and gives what it printed. */
export async function run(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { timeout: 30_000, ...options, encoding: "utf8" });
  return stdout;
}

export async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const lastResort = setTimeout(() => child.kill("SIGKILL"), 10_000);
  child.kill();
  await once(child, "exit");
  clearTimeout(lastResort);
}
