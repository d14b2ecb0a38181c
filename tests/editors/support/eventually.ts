import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = Number(process.env.STATEWARD_PATIENCE_MS ?? 60_000);
const INTERVAL_MS = 100;

/** Repeats `attempt` until it stops throwing. When patience runs out, its last error is the failure. */
export async function eventually<T>(attempt: () => T | Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(INTERVAL_MS);
  }
}

export async function becomes<T>(observe: () => T | Promise<T>, expected: T): Promise<void> {
  await eventually(async () => {
    assert.deepEqual(await observe(), expected);
  });
}

export async function comesToMatch(observe: () => string | Promise<string>, pattern: RegExp): Promise<void> {
  await eventually(async () => {
    assert.match(await observe(), pattern);
  });
}
