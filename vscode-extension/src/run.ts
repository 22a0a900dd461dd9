/** Run a program to its end, without a shell, so that spaces in paths need no quoting. */

import { spawn } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";

export interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onLine: (line: string) => void;
}

/** Settles only when the process is gone, even if aborted, so that its files can be removed. */
export async function run(
  command: string,
  args: string[],
  { onLine, ...options }: RunOptions,
): Promise<void> {
  const child = spawn(command, args, {
    ...options,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on("line", onLine);
  }
  await new Promise<void>((resolve, reject) => {
    let failure: Error | undefined;
    child.on("error", (error) => (failure = error));
    child.on("close", (code, signal) => {
      if (code === 0 && !failure) {
        resolve();
      } else {
        const ending = signal ?? `code ${String(code)}`;
        reject(failure ?? new Error(`${path.basename(command)} exited with ${ending}`));
      }
    });
  });
}

/** On a pipe, Python would hold its lines back, and on Windows use a legacy code page. */
export function pythonVariables(): NodeJS.ProcessEnv {
  return { ...process.env, PYTHONUNBUFFERED: "1", PYTHONIOENCODING: "utf-8" };
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
