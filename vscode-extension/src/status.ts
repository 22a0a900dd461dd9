/** How each state of the server reads in the status bar. Every failure comes with its remedy. */

import type { ServerStatus } from "./protocol";

/** What the server reports, and what only the extension can know. */
export type Status =
  | ServerStatus
  | { state: "loading" | "missing" | "installing" | "unstartable" | "crashed" };

export interface Appearance {
  text: string;
  tooltip: string;
  /** What a click runs. Without one, it lists Contextor's commands. */
  command?: string;
  severity?: "warning" | "error";
}

export function appearanceOf(status: Status): Appearance {
  switch (status.state) {
    case "loading":
      return { text: "$(loading~spin) Contextor: loading", tooltip: "Loading the models." };
    case "ready":
      return {
        text: `$(check) Contextor: ${status.device}`,
        tooltip: `Ready.${modelLine(status)}`,
      };
    case "busy":
      // The same words as when ready, so that the bar doesn't shift with every request.
      return {
        text: `$(loading~spin) Contextor: ${status.device}`,
        tooltip: `Busy.${modelLine(status)}`,
      };
    case "error":
      return {
        text: "$(error) Contextor: error",
        tooltip: `${status.message}\nClick to check the settings, or try "Contextor: Run Doctor".`,
        command: "contextor.openSettings",
        severity: "error",
      };
    case "missing":
      return {
        text: "$(cloud-download) Contextor: not installed",
        tooltip: "Click to install the server.",
        command: "contextor.installServer",
        severity: "warning",
      };
    case "installing":
      return {
        text: "$(loading~spin) Contextor: installing",
        tooltip: "Click to follow the log.",
        command: "contextor.showLog",
      };
    case "unstartable":
      return {
        text: "$(error) Contextor: can't start",
        tooltip: "Correct contextor.serverPath, or install the server. Click to see what failed.",
        command: "contextor.showLog",
        severity: "error",
      };
    case "crashed":
      return {
        text: "$(error) Contextor: stopped",
        tooltip: "The server stopped unexpectedly. Click to restart it.",
        command: "contextor.restartServer",
        severity: "error",
      };
  }
}

function modelLine({ languageModel }: ServerStatus): string {
  return languageModel ? `\nLanguage model: ${languageModel}` : "";
}
