/** A `contextor` that needs no network or GPU. It notes its calls, and downloads as it is told. */

import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";

export const RECOMMENDED = { model: "acme/coder", bytes: 3_100_000_000, done: 0 };

/** Reports a GPU and no language model, and answers every request. */
const SERVER = `
  const rpc = require(${JSON.stringify(require.resolve("vscode-jsonrpc/node"))});
  const connection = rpc.createMessageConnection(process.stdin, process.stdout);
  connection.onRequest((method) => (method === "initialize" ? { capabilities: {} } : null));
  connection.onNotification("initialized", () => {
    const status = { state: "ready", device: "cuda", message: "", languageModel: "" };
    connection.sendNotification("contextor/status", status);
  });
  connection.listen();
`;

export class FakeContextor {
  readonly command: string;
  private readonly callsFile: string;

  constructor(readonly folder: string) {
    this.command = path.join(folder, "contextor");
    this.callsFile = path.join(folder, "calls");
  }

  willDownload(): Promise<void> {
    return this.write("report(1e9); report(download.bytes);");
  }

  willFail(): Promise<void> {
    return this.write('console.error("contextor: No space left on device"); process.exitCode = 1;');
  }

  willHang(): Promise<void> {
    return this.write("report(1e9); setTimeout(() => {}, 100_000);");
  }

  /** The arguments of each call. */
  async calls(): Promise<string[][]> {
    const lines = (await readFile(this.callsFile, "utf8")).trimEnd().split("\n");
    return lines.map((line) => JSON.parse(line) as string[]);
  }

  private write(fetch: string): Promise<void> {
    const script = `#!/usr/bin/env node
      const args = process.argv.slice(2);
      require("fs").appendFileSync(${JSON.stringify(this.callsFile)}, JSON.stringify(args) + "\\n");
      const download = ${JSON.stringify(RECOMMENDED)};
      const report = (done) => console.log(JSON.stringify({ ...download, done }));
      console.error("A library's warning");
      if (args[0] === "serve") { ${SERVER} }
      else if (args.includes("--dry-run")) { report(0); }
      else { ${fetch} }
    `;
    return writeFile(this.command, script, { mode: 0o755 });
  }
}
