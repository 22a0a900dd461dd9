/**
 * Read the `contextor` settings. Their defaults are in package.json, and the server validates them.
 *
 * VS Code itself hides an untrusted workspace's `serverPath` and `model`, because package.json
 * lists them under `restrictedConfigurations`.
 */

import { commands, type Disposable, workspace } from "vscode";

export const SECTION = "contextor";
export const SERVER_PATH = `${SECTION}.serverPath`;

const SERVER_SETTINGS = ["device", "model", "sources", "targetPython", "ghostText", "maxSuggestions"];

/** The executable to run: the configured one, or a name to look up on PATH. */
export function serverCommand(): string {
  const configured = workspace.getConfiguration().get<unknown>(SERVER_PATH);
  return (typeof configured === "string" && configured.trim()) || "contextor";
}

export function initializationOptions(): Record<string, unknown> {
  const section = workspace.getConfiguration(SECTION);
  return Object.fromEntries(SERVER_SETTINGS.map((name) => [name, section.get(name)]));
}

export function onServerPathChange(listener: () => unknown): Disposable {
  let previous = serverCommand();
  return workspace.onDidChangeConfiguration(() => {
    if (serverCommand() !== previous) {
      previous = serverCommand();
      listener();
    }
  });
}

export async function openServerPathSetting(): Promise<void> {
  await commands.executeCommand("workbench.action.openSettings", SERVER_PATH);
}
