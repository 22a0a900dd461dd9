/**
 * Start the Contextor server and connect it to the editor.
 *
 * The extension knows nothing of Python: every suggestion and edit comes from the server.
 */

import { commands, type ExtensionContext, window } from "vscode";

import { ServerProcess } from "./server";
import { onServerPathChange, serverCommand } from "./settings";
import { Supervisor } from "./supervisor";

let supervisor: Supervisor | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Contextor", { log: true });
  supervisor = new Supervisor(() => new ServerProcess(serverCommand(), log));
  const restart = () => supervisor?.restart();

  context.subscriptions.push(
    log,
    onServerPathChange(restart),
    commands.registerCommand("contextor.restartServer", restart),
    commands.registerCommand("contextor.showLog", () => {
      log.show();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await supervisor?.shutDown();
}
