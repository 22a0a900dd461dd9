/** What the user is told when the server fails. Each message comes with its remedy. */

import { commands, window } from "vscode";

import { openServerPathSetting, SERVER_PATH } from "./settings";

const BUTTONS = {
  "Open Setting": openServerPathSetting,
  "Restart Server": () => commands.executeCommand("contextor.restartServer"),
  "Show Log": () => commands.executeCommand("contextor.showLog"),
};

export function showStartFailure(command: string): Promise<void> {
  return showError(
    `Contextor could not start "${command} serve". Install the Python package contextor-lsp, ` +
      `then put its "contextor" command on PATH or give its full path in ${SERVER_PATH}.`,
    ["Open Setting", "Show Log"],
  );
}

export function showCrash(): Promise<void> {
  return showError("The Contextor server stopped unexpectedly.", ["Restart Server", "Show Log"]);
}

async function showError(message: string, buttons: (keyof typeof BUTTONS)[]): Promise<void> {
  const chosen = await window.showErrorMessage(message, ...buttons);
  if (chosen) {
    await BUTTONS[chosen]();
  }
}
