/** Real VS Code, served on loopback from a throwaway folder, with the packaged extension. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

import { waitFor } from "./wait";

const VSIX = path.resolve(__dirname, "../../contextor.vsix");

export type Settings = Record<string, unknown>;

export class CodeServer {
  private kill: (() => Promise<void>) | undefined;

  constructor(private readonly home: string) {}

  /** Returns the address to browse. */
  async start(settings: Settings, variables: NodeJS.ProcessEnv = {}): Promise<string> {
    await this.writeSettings(settings);
    const folders = [
      ...["--config", path.join(this.home, "config.yaml")],
      ...["--user-data-dir", this.home],
      ...["--extensions-dir", path.join(this.home, "extensions")],
    ];
    const env = {
      ...process.env,
      ...variables,
      EXTENSIONS_GALLERY: "{}",
      // Where `contextor download` records a language model for all of the user's editors.
      XDG_CONFIG_HOME: path.join(this.home, "config"),
      XDG_DATA_HOME: this.home,
      // Keep this PATH: VS Code would otherwise take a login shell's.
      VSCODE_CLI: "1",
    };
    await promisify(execFile)("code-server", [...folders, "--install-extension", VSIX], { env });

    const options = [
      ...["--bind-addr", "127.0.0.1:0", "--auth", "none"],
      ...["--disable-proxy", "--disable-telemetry", "--disable-update-check"],
    ];
    // Its own process group, so that one signal also ends the extension host and the server.
    const child = spawn("code-server", [...folders, ...options], { env, detached: true });
    await once(child, "spawn");
    const exited = once(child, "exit");
    const killGroup = () => {
      if (child.pid && child.exitCode === null) {
        process.kill(-child.pid, "SIGKILL");
      }
    };
    // A separate group does not get the terminal's Ctrl+C.
    const interrupt = () => {
      killGroup();
      process.exit(1);
    };
    process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
    this.kill = async () => {
      process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
      killGroup();
      await exited;
    };

    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
    }
    return waitFor("code-server to listen", () => {
      if (child.exitCode !== null) {
        throw new Error(`code-server exited:\n${output}`);
      }
      return /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec(output)?.[1];
    });
  }

  async stop(): Promise<void> {
    await this.kill?.();
  }

  /** What "Contextor: Show Log" would show. */
  async extensionLog(): Promise<string> {
    const logs = path.join(this.home, "logs");
    const files = await readdir(logs, { recursive: true }).catch(() => []);
    const file = files.find((name) => path.basename(name) === "Contextor.log");
    return file ? readFile(path.join(logs, file), "utf8") : "";
  }

  /** The window is a remote one, so settings that belong to a machine have a file of their own. */
  async userSettings(): Promise<Settings> {
    const read = async (folder: string) => {
      const file = path.join(this.home, folder, "settings.json");
      return JSON.parse(await readFile(file, "utf8").catch(() => "{}")) as Settings;
    };
    return { ...(await read("User")), ...(await read("Machine")) };
  }

  private async writeSettings(settings: Settings): Promise<void> {
    await mkdir(path.join(this.home, "User"), { recursive: true });
    await writeFile(path.join(this.home, "User", "settings.json"), JSON.stringify(settings));
  }
}
