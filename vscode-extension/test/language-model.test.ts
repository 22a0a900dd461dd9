import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { Downloader, sizeOf } from "../src/language-model/download";
import { offerOnce } from "../src/language-model/offer";
import type { ServerStatus } from "../src/protocol";
import { appearanceOf, type Status } from "../src/status";
import { FakeContextor, RECOMMENDED } from "./fake-contextor";
import { scratchFolder } from "./scratch";

const ON_GPU: ServerStatus = { state: "ready", device: "cuda", message: "", languageModel: "" };

async function setUp(context: TestContext) {
  const contextor = new FakeContextor(await scratchFolder(context));
  await contextor.willDownload();
  const log: string[] = [];
  const downloader = new Downloader(contextor.command, contextor.folder, (line) => log.push(line));
  const controller = new AbortController();
  return { contextor, downloader, log, controller, signal: controller.signal };
}

function countOffers(statuses: Status[], setting = ""): number {
  const stored = new Map<string, boolean>();
  const memory = { get: stored.get.bind(stored), update: stored.set.bind(stored) };
  let offers = 0;
  for (const status of statuses) {
    offerOnce(status, setting, memory, () => offers++);
  }
  return offers;
}

test("without a name, the server recommends a model", async (t) => {
  const { contextor, downloader, signal } = await setUp(t);
  assert.deepEqual(await downloader.measure(undefined, signal), RECOMMENDED);
  assert.deepEqual(await contextor.calls(), [["download", "--json", "--dry-run"]]);
});

for (const name of ["--off", 'two words; echo "$HOME"']) {
  test(`the name ${name} stays one argument, and is no option`, async (t) => {
    const { contextor, downloader, signal } = await setUp(t);
    await downloader.measure(name, signal);
    await downloader.fetch(name, signal, () => undefined);
    assert.deepEqual(await contextor.calls(), [
      ["download", "--json", "--dry-run", "--", name],
      ["download", "--json", "--fetch-only", "--", name],
    ]);
  });
}

test("reports become progress, and other lines go to the log", async (t) => {
  const { downloader, log, signal } = await setUp(t);
  const progress: number[] = [];
  await downloader.fetch("acme/coder", signal, ({ done }) => progress.push(done));
  assert.deepEqual(progress, [1e9, RECOMMENDED.bytes]);
  assert.deepEqual(log, ["A library's warning"]);
});

test("a failed download gives the server's reason", async (t) => {
  const { contextor, downloader, signal } = await setUp(t);
  await contextor.willFail();
  const fetched = downloader.fetch("acme/coder", signal, () => undefined);
  await assert.rejects(fetched, { message: "No space left on device" });
});

test("cancelling ends the download's process", { timeout: 30_000 }, async (t) => {
  const { contextor, downloader, controller, signal } = await setUp(t);
  await contextor.willHang();
  const fetched = downloader.fetch("acme/coder", signal, () => {
    controller.abort();
  });
  await assert.rejects(fetched, /abort/);
});

test("sizes read as on the hub", () => {
  const sizes = [0, 1, 272e6, 999.9e6, 3.1e9].map(sizeOf);
  assert.deepEqual(sizes, ["0 MB", "1 MB", "272 MB", "1.00 GB", "3.10 GB"]);
});

test("a GPU without a language model gets one offer", () => {
  const restart: Status[] = [{ state: "loading" }, ON_GPU, { ...ON_GPU, state: "busy" }];
  assert.equal(countOffers([...restart, ...restart]), 1);
});

test("no offer is made without a GPU, with a model, or by an older server", () => {
  const statuses = [
    { ...ON_GPU, device: "cpu" },
    { ...ON_GPU, languageModel: "acme/coder" },
    { ...ON_GPU, languageModel: undefined },
  ];
  assert.equal(countOffers(statuses), 0);
  assert.equal(countOffers([ON_GPU], "acme/coder"), 0);
  assert.equal(countOffers([...statuses, ON_GPU]), 1);
});

test("the tooltip names the language model only if there is one", () => {
  assert.equal(appearanceOf(ON_GPU).tooltip, "Ready.");
  for (const state of ["ready", "busy"] as const) {
    const { tooltip } = appearanceOf({ ...ON_GPU, state, languageModel: "acme/coder" });
    assert.match(tooltip, /\nLanguage model: acme\/coder$/);
  }
});
