/** "Run Doctor": put the report of `contextor doctor` in the log. */

import type { LogOutputChannel } from "vscode";

import { withCancellableProgress } from "./progress";
import { pythonVariables, reasonOf, run } from "./run";
import { modelOptions, workingDirectory } from "./settings";

export async function runDoctor(command: string, log: LogOutputChannel): Promise<void> {
  log.show(true);
  log.info(`Running ${command} doctor`);
  try {
    const hasFinished = await withCancellableProgress("Checking Contextor", (signal) =>
      run(command, ["doctor", ...modelOptions()], {
        cwd: workingDirectory(),
        env: pythonVariables(),
        signal,
        onLine: (line) => {
          log.info(line);
        },
      }),
    );
    log.info(hasFinished ? "The doctor has finished." : "The doctor was cancelled.");
  } catch (error) {
    log.error(`The doctor found a problem: ${reasonOf(error)}.`);
  }
}
