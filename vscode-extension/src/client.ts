/** The language client: what the server is told, and which documents it sees. */

import type { LogOutputChannel } from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  type StreamInfo,
} from "vscode-languageclient/node";

import { initializationOptions, SECTION } from "./settings";

export class Client extends LanguageClient {
  constructor(streams: StreamInfo, log: LogOutputChannel) {
    super(SECTION, "Contextor", () => Promise.resolve(streams), {
      documentSelector: [{ language: "python" }],
      initializationOptions,
      // Sends workspace/didChangeConfiguration, so that settings apply without a restart. Its
      // replacement needs the server to register for the notification, which this one doesn't.
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      synchronize: { configurationSection: SECTION },
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      // The process's owner reports failures and decides about restarts.
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
  }

  /** Log only: the library would show several notifications for one failure, none with a remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
