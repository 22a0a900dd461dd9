/** What the user is told about the server. Each message comes with its remedy. */

import { commands, window } from "vscode";

import type { ServerLocation } from "./discovery";
import { openSettings, SERVER_PATH } from "./settings";

const install = () => commands.executeCommand("contextor.installServer");

const BUTTONS = {
  "Choose a Model": () => commands.executeCommand("contextor.downloadLanguageModel"),
  Install: install,
  Reinstall: install,
  Retry: install,
  Update: install,
  "Open Setting": () => openSettings(SERVER_PATH),
  "Restart Server": () => commands.executeCommand("contextor.restartServer"),
  "Show Log": () => commands.executeCommand("contextor.showLog"),
};

export function offerInstall(): Promise<void> {
  return act(
    window.showInformationMessage(
      "Contextor needs its server. Install it in a private environment? This downloads Python " +
        "and PyTorch: a few hundred megabytes, or a few gigabytes with a GPU.",
      "Install",
      "Open Setting",
    ),
  );
}

export function offerUpdate(installed: string, bundled: string): Promise<void> {
  return act(
    window.showInformationMessage(
      `Contextor's server ${bundled} is ready to install. You have ${installed}.`,
      "Update",
    ),
  );
}

export function offerLanguageModel(): Promise<void> {
  return act(
    window.showInformationMessage(
      "Contextor found a GPU. With a language model, a download of a few gigabytes, it is right " +
        "more often, above all for longer code.",
      "Choose a Model",
    ),
  );
}

export function showDownloadFailure(reason: string): Promise<void> {
  const message = `Contextor could not set up the language model: ${reason}`;
  return act(window.showErrorMessage(message, "Choose a Model", "Show Log"));
}

export async function showDownloadUnused(model: string, setting: string): Promise<void> {
  const message = `Contextor downloaded ${model}, but ${setting} keeps it out of use here.`;
  if (await window.showWarningMessage(message, "Open Setting")) {
    await openSettings(setting);
  }
}

export function showInstallFailure(reason: string): Promise<void> {
  const message = `Contextor could not install its server: ${reason}`;
  return act(window.showErrorMessage(message, "Retry", "Show Log"));
}

export function showInstallUnused({ command, source }: ServerLocation): Promise<void> {
  return act(
    window.showInformationMessage(
      `Contextor installed its server, but "${command}" comes first, from your ${source}.`,
      "Open Setting",
    ),
  );
}

export function showStartFailure({ command, source }: ServerLocation): Promise<void> {
  const failure = `Contextor could not start "${command} serve".`;
  return act(
    source === "private environment"
      ? window.showErrorMessage(failure, "Reinstall", "Show Log")
      : window.showErrorMessage(
          `${failure} Set ${SERVER_PATH} to the "contextor" command of the Python package ` +
            "contextor-lsp, or empty it to let the extension find or install one.",
          "Open Setting",
          "Show Log",
        ),
  );
}

export function showCrash(): Promise<void> {
  const message = "The Contextor server stopped unexpectedly.";
  return act(window.showErrorMessage(message, "Restart Server", "Show Log"));
}

export function showNotRunning(): Promise<void> {
  const message = "The Contextor server is not running.";
  return act(window.showWarningMessage(message, "Restart Server", "Show Log"));
}

async function act(choice: Thenable<keyof typeof BUTTONS | undefined>): Promise<void> {
  const chosen = await choice;
  if (chosen) {
    await BUTTONS[chosen]();
  }
}
