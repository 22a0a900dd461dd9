/**
 * Run `contextor download`, and read what it prints.
 *
 * Checked by test/language-model.test.ts.
 */

import { pythonVariables, run } from "../run";

export interface Download {
  model: string;
  bytes: number;
  /** How many of the bytes are on this machine. */
  done: number;
}

export class Downloader {
  constructor(
    private readonly command: string,
    private readonly cwd: string,
    private readonly log: (line: string) => void,
  ) {}

  /** Asks the hub, but fetches no weights. Without a name, the server recommends a model. */
  async measure(model: string | undefined, signal: AbortSignal): Promise<Download> {
    let measured: Download | undefined;
    await this.run("--dry-run", model, signal, (download) => (measured = download));
    if (!measured) {
      throw new Error("the server did not report the model's size");
    }
    return measured;
  }

  /** Leaves the default of the user's other editors as it is. */
  fetch(
    model: string,
    signal: AbortSignal,
    onProgress: (download: Download) => void,
  ): Promise<void> {
    return this.run("--fetch-only", model, signal, onProgress);
  }

  private async run(
    mode: string,
    model: string | undefined,
    signal: AbortSignal,
    onReport: (download: Download) => void,
  ): Promise<void> {
    // After "--", not even a name that begins with a dash is an option.
    const args = ["download", "--json", mode, ...(model === undefined ? [] : ["--", model])];
    let cause: string | undefined;
    const onLine = (line: string) => {
      const download = downloadIn(line);
      if (download) {
        onReport(download);
      } else {
        this.log(line);
        cause = /^contextor: (.+)/.exec(line)?.[1] ?? cause;
      }
    };
    try {
      await run(this.command, args, { cwd: this.cwd, env: pythonVariables(), signal, onLine });
    } catch (error) {
      throw cause ? new Error(cause, { cause: error }) : error;
    }
  }
}

/** In decimal units, as the hub shows them. */
export function sizeOf(bytes: number): string {
  const megabytes = Math.ceil(bytes / 1e6);
  return megabytes < 1000 ? `${String(megabytes)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

/** Libraries print their warnings among the reports. */
function downloadIn(line: string): Download | undefined {
  try {
    const { model, bytes, done } = JSON.parse(line) as Record<string, unknown>;
    return typeof model === "string" && typeof bytes === "number" && typeof done === "number"
      ? { model, bytes, done }
      : undefined;
  } catch {
    return undefined;
  }
}
