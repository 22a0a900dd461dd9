/** A notification with a Cancel button, for work that is written against `AbortSignal`. */

import { ProgressLocation, window } from "vscode";

/** `fraction`, from 0 to 1, fills the bar. */
type Show = (message: string, fraction?: number) => void;

/** Resolves to false if the user cancelled, and rejects if the work failed for another reason. */
export async function withCancellableProgress(
  title: string,
  work: (signal: AbortSignal, show: Show) => Promise<void>,
): Promise<boolean> {
  const options = { title, location: ProgressLocation.Notification, cancellable: true };
  return window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => {
      controller.abort();
    });
    let filled = 0;
    try {
      await work(controller.signal, (message, fraction = 0) => {
        // VS Code takes steps, in percent, and its bar can't move back.
        const step = Math.max(fraction - filled, 0);
        filled += step;
        progress.report({ message, increment: step > 0 ? step * 100 : undefined });
      });
      return true;
    } catch (error) {
      if (controller.signal.aborted) {
        return false;
      }
      throw error;
    }
  });
}
