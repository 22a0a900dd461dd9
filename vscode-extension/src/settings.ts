/**
 * Read the `contextor` settings. Their defaults are in package.json, and the server validates them.
 *
 * VS Code itself hides an untrusted workspace's `serverPath` and models, because package.json
 * lists them under `restrictedConfigurations`.
 */

import { homedir } from "node:os";

import { commands, ConfigurationTarget, type Disposable, workspace } from "vscode";

export const SECTION = "contextor";
export const SERVER_PATH = `${SECTION}.serverPath`;
const LANGUAGE_MODEL = `${SECTION}.languageModel`;
const SOURCES = `${SECTION}.sources`;

const SERVER_SETTINGS = [
  "device",
  "model",
  "embeddingModel",
  "contextModel",
  "languageModel",
  "languageModelSeconds",
  "sources",
  "rerank",
  "targetPython",
  "ghostText",
  "maxSuggestions",
];

/** Empty if the user has not chosen a server. */
export function serverPathSetting(): string {
  return textSetting(SERVER_PATH);
}

export function languageModelSetting(): string {
  return textSetting(LANGUAGE_MODEL);
}

export async function setUserLanguageModel(model: string): Promise<void> {
  await workspace.getConfiguration().update(LANGUAGE_MODEL, model, ConfigurationTarget.Global);
}

/** The setting, if any, that keeps `model` out of use although the user's settings name it. */
export function settingAgainstLanguageModel(model: string): string | undefined {
  if (languageModelSetting() !== model) {
    return LANGUAGE_MODEL;
  }
  const sources = workspace.getConfiguration().get<unknown>(SOURCES);
  return Array.isArray(sources) && !sources.includes("languageModel") ? SOURCES : undefined;
}

/**
 * Where relative paths in the settings start. Never an untrusted workspace: Windows looks for
 * a command in the working directory before PATH.
 */
export function workingDirectory(): string {
  const folder = workspace.workspaceFolders?.[0]?.uri;
  return workspace.isTrusted && folder?.scheme === "file" ? folder.fsPath : homedir();
}

export function initializationOptions(): Record<string, unknown> {
  const section = workspace.getConfiguration(SECTION);
  return Object.fromEntries(SERVER_SETTINGS.map((name) => [name, section.get(name)]));
}

/** The options that make `contextor doctor` examine what the server would load. */
export function modelOptions(): string[] {
  const section = workspace.getConfiguration(SECTION);
  const languageModel = languageModelSetting();
  return [
    `--device=${section.get("device", "auto")}`,
    `--model=${section.get("model", "")}`,
    `--embedding-model=${section.get("embeddingModel", "")}`,
    `--context-model=${section.get("contextModel", "")}`,
    // An empty option would mean none, where the server falls back on `contextor download`'s.
    ...(languageModel ? [`--language-model=${languageModel}`] : []),
  ];
}

export function onServerPathChange(listener: () => unknown): Disposable {
  let previous = serverPathSetting();
  return workspace.onDidChangeConfiguration(() => {
    if (serverPathSetting() !== previous) {
      previous = serverPathSetting();
      listener();
    }
  });
}

export async function openSettings(query: string): Promise<void> {
  await commands.executeCommand("workbench.action.openSettings", query);
}

function textSetting(key: string): string {
  const configured = workspace.getConfiguration().get<unknown>(key);
  return typeof configured === "string" ? configured.trim() : "";
}
