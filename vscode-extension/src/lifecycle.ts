/** Get a server running: find it or offer to install it, and keep the status bar truthful. */

import { commands, type LogOutputChannel } from "vscode";

import type { Client } from "./client";
import { findServer, type ServerLocation } from "./discovery";
import { THIS_HOST } from "./host";
import type { PrivateEnvironment } from "./install/environment";
import { installServer } from "./install/installer";
import { isNewer } from "./install/versions";
import type { Wheel } from "./install/wheel";
import { type Memory, offerOnce } from "./language-model/offer";
import { offerInstall, offerLanguageModel, offerUpdate, showInstallUnused } from "./notifications";
import { ServerProcess } from "./server";
import { languageModelSetting, serverPathSetting } from "./settings";
import type { Status } from "./status";
import type { StatusBar } from "./status-bar";
import { Supervisor } from "./supervisor";

export class Lifecycle {
  private readonly supervisor = new Supervisor(() => this.launch());
  private serverStatus: Status = { state: "loading" };
  private isInstalling = false;

  constructor(
    private readonly environment: PrivateEnvironment,
    private readonly wheel: Wheel,
    private readonly statusBar: StatusBar,
    private readonly memory: Memory,
    private readonly log: LogOutputChannel,
  ) {}

  get client(): Client | undefined {
    return this.supervisor.current?.runningClient;
  }

  locate(): ServerLocation | undefined {
    return findServer(serverPathSetting(), this.environment.installed()?.folder, THIS_HOST);
  }

  restart(): Promise<void> {
    return this.supervisor.restart();
  }

  shutDown(): Promise<void> {
    return this.supervisor.shutDown();
  }

  /** A server that is already running goes on until its replacement is complete. */
  async install(): Promise<void> {
    if (this.isInstalling) {
      return;
    }
    this.isInstalling = true;
    this.showStatus();
    const isInstalled = await installServer(this.environment, this.wheel, this.log);
    this.isInstalling = false;
    this.showStatus();
    if (!isInstalled) {
      return;
    }
    const location = this.locate();
    if (location && location.source !== "private environment") {
      void showInstallUnused(location);
    } else {
      await this.restart();
    }
  }

  private launch(): ServerProcess | undefined {
    const location = this.locate();
    // Hides the walkthrough's install step.
    void commands.executeCommand("setContext", "contextor.hasServer", location !== undefined);
    if (!this.isInstalling) {
      this.makeOffer(location);
    }
    if (!location) {
      this.log.info("No server is named in the setting, on PATH or in the private environment.");
      this.showStatus({ state: "missing" });
      return undefined;
    }
    return new ServerProcess(location, this.log, (status) => {
      this.showStatus(status);
      offerOnce(status, languageModelSetting(), this.memory, () => void offerLanguageModel());
    });
  }

  private makeOffer(location: ServerLocation | undefined): void {
    const installed = location?.source === "private environment" && this.environment.installed();
    if (!location) {
      void offerInstall();
    } else if (installed && isNewer(this.wheel.version, installed.version)) {
      void offerUpdate(installed.version, this.wheel.version);
    }
  }

  private showStatus(status = this.serverStatus): void {
    this.serverStatus = status;
    this.statusBar.show(this.isInstalling ? { state: "installing" } : status);
  }
}
