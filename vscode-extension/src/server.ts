/**
 * One run of `contextor serve`, from launch to exit. It reports at most one failure.
 *
 * The process is spawned here because the language client can't stop a server that has
 * not answered `initialize`, and a wrong `serverPath` may never answer.
 */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

import { type LogOutputChannel, workspace } from "vscode";

import { Client } from "./client";
import { showCrash, showStartFailure } from "./notifications";
import type { Server } from "./supervisor";

export class ServerProcess implements Server {
  private child: ChildProcess | undefined;
  private client: Client | undefined;
  private state: "starting" | "running" | "ended" = "starting";

  constructor(
    private readonly command: string,
    private readonly log: LogOutputChannel,
  ) {
    this.start().catch((error: unknown) => {
      this.fail(error);
    });
  }

  async stop(): Promise<void> {
    this.state = "ended";
    if (this.client?.isRunning()) {
      await this.client.dispose().catch((error: unknown) => {
        this.log.warn("The server did not shut down cleanly.", error);
      });
    }
    // A server that is still loading a model would otherwise outlive its replacement's launch.
    this.child?.kill("SIGKILL");
  }

  private async start(): Promise<void> {
    this.log.info(`Starting ${this.command} serve`);
    const child = spawn(this.command, ["serve"], { cwd: workingDirectory(), windowsHide: true });
    this.child = child;
    await once(child, "spawn");

    createInterface(child.stderr).on("line", (line) => {
      this.log.info(line);
    });
    child.on("exit", (code, signal) => {
      this.fail(`The server exited with ${signal ?? `code ${String(code)}`}.`);
    });

    this.client = new Client({ reader: child.stdout, writer: child.stdin }, this.log);
    await this.client.start();
    if (this.state === "starting") {
      this.state = "running";
      this.log.info("The server is running.");
    }
  }

  private fail(reason: unknown): void {
    if (this.state === "ended") {
      return;
    }
    this.log.error(String(reason));
    void (this.state === "running" ? showCrash() : showStartFailure(this.command));
    this.state = "ended";
    this.child?.kill("SIGKILL");
  }
}

/**
 * Where relative paths in the settings start. Never an untrusted workspace: Windows looks for
 * a command in the working directory before PATH.
 */
function workingDirectory(): string {
  const folder = workspace.workspaceFolders?.[0]?.uri;
  return workspace.isTrusted && folder?.scheme === "file" ? folder.fsPath : homedir();
}
