/** "Download a Language Model" as the user sees it: choice, consent, progress and the outcome. */

import { type LogOutputChannel, window } from "vscode";

import { showDownloadFailure, showDownloadUnused } from "../notifications";
import { withCancellableProgress } from "../progress";
import { reasonOf } from "../run";
import {
  languageModelSetting,
  settingAgainstLanguageModel,
  setUserLanguageModel,
  workingDirectory,
} from "../settings";
import { type Download, Downloader, sizeOf } from "./download";

const RECOMMENDED = {
  label: "The recommended model",
  detail: "The server picks one that suits this machine.",
};
const ANOTHER = {
  label: "Another model...",
  detail: "Any causal language model on the Hugging Face Hub that transformers can load.",
};

export class DownloadCommand {
  private isRunning = false;

  constructor(
    private readonly restartServer: () => Promise<void>,
    private readonly log: LogOutputChannel,
  ) {}

  async run(command: string): Promise<void> {
    if (this.isRunning) {
      void window.showInformationMessage("Contextor is already downloading a language model.");
      return;
    }
    const choice = await choose();
    if (!choice) {
      return;
    }
    const downloader = new Downloader(command, workingDirectory(), (line) => {
      this.log.info(line);
    });
    this.isRunning = true;
    try {
      const download = await measure(downloader, choice.model);
      if (download && (await agreesTo(download)) && (await this.fetch(downloader, download))) {
        await this.turnOn(download.model);
      }
    } catch (error) {
      this.log.error(`The download failed: ${reasonOf(error)}`);
      void showDownloadFailure(reasonOf(error));
    } finally {
      this.isRunning = false;
    }
  }

  private async fetch(downloader: Downloader, { model }: Download): Promise<boolean> {
    this.log.info(`Downloading ${model}`);
    const hasFinished = await withCancellableProgress(`Downloading ${model}`, (signal, show) =>
      downloader.fetch(model, signal, ({ bytes, done }) => {
        show(`${sizeOf(done)} of ${sizeOf(bytes)}`, bytes > 0 ? done / bytes : 0);
      }),
    );
    this.log.info(hasFinished ? "The download has finished." : "The download was cancelled.");
    return hasFinished;
  }

  private async turnOn(model: string): Promise<void> {
    const wasNamed = languageModelSetting() === model;
    await setUserLanguageModel(model);
    // The server sees no change of setting, so it would not try a repaired model again.
    if (wasNamed) {
      await this.restartServer();
    }
    const obstacle = settingAgainstLanguageModel(model);
    void (obstacle
      ? showDownloadUnused(model, obstacle)
      : window.showInformationMessage(`Contextor downloaded ${model}, and turned it on.`));
  }
}

/** Uses no network. A choice without a name is the recommended model. */
async function choose(): Promise<{ model?: string } | undefined> {
  const title = "Download a Language Model";
  const placeHolder = "You will see its size before the download starts";
  const item = await window.showQuickPick([RECOMMENDED, ANOTHER], { title, placeHolder });
  if (item !== ANOTHER) {
    return item && {};
  }
  const name = await window.showInputBox({
    title,
    prompt: "The model's name on the Hugging Face Hub",
    placeHolder: "owner/model",
    value: languageModelSetting(),
    // The name is often copied from a browser.
    ignoreFocusOut: true,
  });
  const model = name?.trim();
  return model ? { model } : undefined;
}

/** Nothing if the user cancelled. */
async function measure(downloader: Downloader, model?: string): Promise<Download | undefined> {
  let download: Download | undefined;
  await withCancellableProgress("Asking the hub for the model's size", async (signal) => {
    download = await downloader.measure(model, signal);
  });
  return download;
}

async function agreesTo({ model, bytes, done }: Download): Promise<boolean> {
  const present = done > 0 ? `, of which ${sizeOf(done)} is already here` : "";
  const detail = `It takes ${sizeOf(bytes)}${present}. After the download, it needs no network.`;
  const answer = await window.showInformationMessage(
    `Download ${model}?`,
    { modal: true, detail },
    "Download",
  );
  return answer === "Download";
}
