import { setTimeout } from "node:timers/promises";

/** Generous, because loading the model can take half a minute on a busy machine. */
export const PATIENCE_MS = 120_000;

const POLL_MS = 100;

/** Poll until `probe` returns something truthy, and return that. */
export async function waitFor<T>(
  description: string,
  probe: () => T | Promise<T>,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const result = await probe();
    if (result) {
      return result;
    }
    await setTimeout(POLL_MS);
  }
  throw new Error(`Timed out waiting for ${description}.`);
}
