/**
 * Start the Contextor server and connect it to the editor.
 *
 * The extension knows nothing of Python code: every suggestion and edit comes from the server.
 */

import { commands, type ExtensionContext, window, workspace } from "vscode";

import { runDoctor } from "./doctor";
import { THIS_HOST } from "./host";
import { PrivateEnvironment } from "./install/environment";
import { bundledWheel } from "./install/wheel";
import { DownloadCommand } from "./language-model/command";
import { Lifecycle } from "./lifecycle";
import { offerInstall } from "./notifications";
import { onServerPathChange, openSettings } from "./settings";
import { StatusBar } from "./status-bar";
import { listSuggestions } from "./suggestion-list";

let active: Lifecycle | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Contextor", { log: true });
  const statusBar = new StatusBar();
  const environment = new PrivateEnvironment(context.globalStorageUri.fsPath, THIS_HOST);
  const wheel = bundledWheel(context.asAbsolutePath("dist"));
  const lifecycle = new Lifecycle(environment, wheel, statusBar, context.globalState, log);
  active = lifecycle;
  const restart = () => lifecycle.restart();
  const download = new DownloadCommand(restart, log);

  context.subscriptions.push(
    log,
    statusBar,
    onServerPathChange(restart),
    // Trust moves the server's working directory into the workspace.
    workspace.onDidGrantWorkspaceTrust(restart),
    commands.registerCommand("contextor.listSuggestions", () => listSuggestions(lifecycle.client)),
    commands.registerCommand("contextor.installServer", () => lifecycle.install()),
    commands.registerCommand("contextor.downloadLanguageModel", () => {
      const location = lifecycle.locate();
      return location ? download.run(location.command) : offerInstall();
    }),
    commands.registerCommand("contextor.restartServer", restart),
    commands.registerCommand("contextor.doctor", () => {
      const location = lifecycle.locate();
      return location ? runDoctor(location.command, log) : offerInstall();
    }),
    commands.registerCommand("contextor.openSettings", () =>
      openSettings(`@ext:${context.extension.id}`),
    ),
    commands.registerCommand("contextor.showLog", () => {
      log.show();
    }),
  );
  void environment.removeLeftovers();
  await restart();
}

export async function deactivate(): Promise<void> {
  await active?.shutDown();
}
