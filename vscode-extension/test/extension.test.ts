/**
 * The packaged extension in real VS Code. Needs `code-server`, `chromium` and `contextor` on PATH.
 * conda-forge's code-server runs the first `node` on PATH, and loads no extension on Node 20.
 * One test downloads 270 MB from the Hugging Face Hub, with the environment's HF_* and proxies.
 *
 * Set SCREENSHOT to a file name to get a picture of the Quick Fix menu.
 */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";

import { commandOnPath, type Editor, withEditor } from "./editor";
import { FakeContextor, RECOMMENDED } from "./fake-contextor";
import { FakeUv } from "./fake-uv";
import { scratchFolder } from "./scratch";
import { waitFor } from "./wait";

const READY = /Contextor: (cpu|cuda|mps)/;
const DOWNLOAD = "Contextor: Download a Language Model";
const SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const SETTINGS_FILE = ".vscode/settings.json";
const FIRST_CELL = "%matplotlib inline\nimport numpy as np\ntree_heights = [3, 1, 2]";

const files = {
  "parcels.py": "parcels = [3, 1, 2]\n",
  "report.py": "def report(title):\n    print(title)",
  "shipping.py": 'def delivery_cost(item):\n    return 3 + item["weight"] * 2\n',
  "order.py": 'parcel = {"weight": 2}\n',
  "crates.py": "crates = [3, 1, 2]\n",
  "survey.ipynb": JSON.stringify({
    cells: [FIRST_CELL, ""].map((source) => ({
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
    })),
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 4,
  }),
  [SETTINGS_FILE]: "{}",
};

test("a comment becomes code", () =>
  withEditor({ files }, async (editor) => {
    // In this order, the model has loaded by the time that ghost text is due.
    await checkQuickFix(editor);
    await checkGhostText(editor);
    await checkWorkspaceSearch(editor);
    await checkList(editor);
    await checkNotebook(editor);
    await checkSettingsAndDoctor(editor);
  }));

test("a missing server gives one error, which leads to the setting", () =>
  withEditor({ files, settings: { "contextor.serverPath": "./missing" } }, async (editor) => {
    await editor.open("parcels.py");
    const messages = await editor.errorMessages();
    assert.equal(messages.length, 1);
    assert.match(messages.join(), /could not start "\.\/missing serve".*contextor-lsp/);
    await editor.waitForStatus("can't start");

    await editor.clickButton("Open Setting");
    await editor.waitForSetting("contextor.serverPath");
  }));

test("the server installs without a terminal, and an untrusted workspace has no say", async (t) => {
  const uv = new FakeUv(await scratchFolder(t));
  const withoutServer = (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => !existsSync(path.join(folder, "contextor")));
  const settings = {
    "contextor.serverPath": "./from-workspace",
    "contextor.model": "./missing",
    "contextor.languageModel": "./missing",
  };
  const setup = {
    files: { ...files, [SETTINGS_FILE]: JSON.stringify(settings) },
    settings: {
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
    },
    variables: { PATH: [uv.folder, ...withoutServer].join(path.delimiter) },
  };
  await withEditor(setup, async (editor) => {
    // Were the workspace's server obeyed, there would be no offer.
    await editor.open("parcels.py");
    await checkInstall(editor, uv);
    // Were its model obeyed, the status would be an error.
    const tooltip = await editor.waitForStatus(READY);
    // Were its language model obeyed, that would be loading, or would have failed with a warning.
    assert.doesNotMatch(tooltip, /Language model/);
    assert.equal(await editor.countNotifications("./missing"), 0);
    await checkUpdate(editor, uv);
  });
  for (const { cwd, args } of await uv.calls()) {
    assert.match(cwd, /globalStorage/);
    assert.match(args, /--no-config/);
  }
});

test("a language model is downloaded by name, and comes into use", async (t) => {
  // An empty cache, so that there is something to download.
  const variables = { HF_HUB_CACHE: await scratchFolder(t) };
  await withEditor({ files, variables }, async (editor) => {
    await editor.open("parcels.py");
    assert.doesNotMatch(await editor.waitForStatus(READY), /Language model/);
    await editor.runCommand(DOWNLOAD);
    await editor.pick("Another model");
    await editor.answer("The model's name", SMALL_MODEL);
    assert.match(await editor.dialogText(), /SmolLM2.*It takes 2\d\d MB\./s);
    await editor.clickButton("Download");

    await editor.waitForNotification("turned it on");
    assert.equal(await editor.userSetting("contextor.languageModel"), SMALL_MODEL);
    await waitFor("the tooltip to name the model", async () =>
      (await editor.waitForStatus("Contextor")).includes(`Language model: ${SMALL_MODEL}`),
    );
    // The tooltip also names a model that is still loading.
    await editor.runCommand("Contextor: Run Doctor");
    await editor.waitForLog(/Language model: \S+SmolLM2\S+, loaded/);
  });
});

test("a GPU gets one offer, and only a finished download changes the setting", async (t) => {
  const contextor = new FakeContextor(await scratchFolder(t));
  await contextor.willHang();
  const settings = { "contextor.serverPath": contextor.command };
  await withEditor({ files, settings }, async (editor) => {
    const download = async () => {
      await editor.pick("The recommended model");
      assert.match(await editor.dialogText(), /acme\/coder.*3\.10 GB/s);
      await editor.clickButton("Download");
    };
    await editor.open("parcels.py");
    await editor.clickButton("Choose a Model");
    assert.deepEqual(await contextor.calls(), [["serve"]]);
    await download();
    await editor.waitForNotification("1.00 GB of 3.10 GB");
    await editor.cancel("Downloading acme/coder");
    await editor.waitForLog(/The download was cancelled/);

    await editor.runCommand("Contextor: Restart Server");
    await editor.waitForLog(/is running.*is running/s);
    await editor.waitForStatus(READY);
    assert.equal(await editor.countNotifications("found a GPU"), 0);

    await contextor.willFail();
    await editor.runCommand(DOWNLOAD);
    await download();
    await editor.waitForNotification("language model: No space left on device");
    assert.equal(await editor.userSetting("contextor.languageModel"), undefined);

    await contextor.willDownload();
    await editor.clickButton("Choose a Model");
    await download();
    await editor.waitForNotification("turned it on");
    assert.equal(await editor.userSetting("contextor.languageModel"), RECOMMENDED.model);

    // A repair leaves the setting as it was, so only a restart loads the model.
    await editor.runCommand(DOWNLOAD);
    await download();
    await editor.waitForLog(/has finished.*has finished.*is running/s);
  });
});

async function checkQuickFix(editor: Editor): Promise<void> {
  await editor.open("parcels.py");
  await editor.waitForServer();
  await editor.waitForStatus(READY);
  await editor.type("# get the length of parcels");
  await editor.openQuickFixes();
  if (process.env.SCREENSHOT) {
    // npm runs this script in the extension's folder, and names the caller's in INIT_CWD.
    await editor.screenshot(path.resolve(process.env.INIT_CWD ?? "", process.env.SCREENSHOT));
  }
  await editor.press("Enter");

  const saved = await editor.saveWhenItHas("parcels.py", /len\(parcels\)/);
  const [assignment, comment, code = ""] = saved.split("\n");
  assert.deepEqual([assignment, comment], ["parcels = [3, 1, 2]", "# get the length of parcels"]);
  assert.match(code, /len\(parcels\)/);
}

async function checkGhostText(editor: Editor): Promise<void> {
  await editor.open("report.py");
  await editor.press("Enter");
  await editor.type("# current working directory");
  await editor.press("Enter");
  await editor.waitForGhostText();
  await editor.press("Tab");

  const saved = await editor.saveWhenItHas("report.py", /^import os$/m);
  assert.match(saved, /^import os\n/);
  assert.equal(saved.match(/\bimport os\b/g)?.length, 1);
  assert.ok(saved.includes(`${files["report.py"]}\n    # current working directory\n`), saved);
  assert.match(saved, /# current working directory\n {4}(?! ).*os\.getcwd\(\)/);
}

async function checkWorkspaceSearch(editor: Editor): Promise<void> {
  await editor.open("order.py");
  await editor.type("# work out the postage for the parcel");
  await editor.openQuickFixes();
  assert.match(await editor.focusedQuickFix(), /delivery_cost\(parcel\)\s+\(shipping\.py\)/);
  await editor.press("Enter");

  const saved = await editor.saveWhenItHas("order.py", /= delivery_cost\(parcel\)/);
  assert.match(saved, /^from shipping import delivery_cost\n/);
}

async function checkList(editor: Editor): Promise<void> {
  const text = "crates = [3, 1, 2]\n# get the length of crates";
  await editor.open("crates.py");
  await editor.type("# get the length of crates");
  await editor.saveWhenItHas("crates.py", /# get the length of crates/);
  assert.match(await editor.listSuggestions(), /len\(crates\).*\d+% · \w+/s);

  await editor.writeFile("crates.py", `moved = True\n${text}`);
  await editor.waitForEditorText("moved");
  await editor.press("Enter");
  await editor.waitForNotification("inserted nothing");

  await editor.press("Control+End");
  await editor.listSuggestions();
  await editor.press("Enter");
  const saved = await editor.saveWhenItHas("crates.py", /len\(crates\)/);
  assert.ok(saved.startsWith(`moved = True\n${text}\n`), saved);
  assert.equal(saved.match(/len\(crates\)/g)?.length, 1);
}

async function checkNotebook(editor: Editor): Promise<void> {
  await editor.openNotebook("survey.ipynb");
  await editor.type("# get the mean of the heights");
  await editor.listSuggestions();
  await editor.press("Enter");

  const saved = await editor.saveWhenItHas("survey.ipynb", /of the heights\\n/);
  const { cells } = JSON.parse(saved) as { cells: { source: string[] }[] };
  const [first, second] = cells.map(({ source }) => source.join(""));
  assert.equal(first, FIRST_CELL);
  // Only the first cell knows this spelling of the name.
  assert.match(second ?? "", /# get the mean of the heights\n.*tree_heights/);
}

async function checkSettingsAndDoctor(editor: Editor): Promise<void> {
  await editor.writeFile(SETTINGS_FILE, '{"contextor.model": "no-such-model"}');
  assert.match(await editor.waitForStatus("Contextor: error"), /no-such-model.*settings/s);
  await editor.runCommand("Contextor: Run Doctor");
  await editor.waitForLog(/ doctor\n.*torch.*no-such-model.*The doctor found a problem/is);

  await editor.writeFile(SETTINGS_FILE, "{}");
  await editor.waitForStatus(READY);
}

async function checkInstall(editor: Editor, uv: FakeUv): Promise<void> {
  await editor.waitForStatus("not installed");
  await uv.willHang();
  await editor.clickButton("Install");
  await editor.waitForNotification("Downloading torch");
  await editor.waitForStatus("installing");
  await editor.clickButton("Cancel");
  await editor.waitForStatus("not installed");

  await uv.willFail();
  await editor.clickStatus();
  await editor.waitForNotification("could not install its server: No space left on device");

  await uv.willInstall(`exec "${commandOnPath("contextor")}" "$@"`);
  await editor.clickButton("Retry");
}

async function checkUpdate(editor: Editor, uv: FakeUv): Promise<void> {
  const [{ cwd: storage } = assert.fail("uv has not run")] = await uv.calls();
  const receipt = path.join(storage, "installed.json");
  const installed = JSON.parse(await readFile(receipt, "utf8")) as object;
  await writeFile(receipt, JSON.stringify({ ...installed, version: "0.0.1" }));

  await editor.runCommand("Contextor: Restart Server");
  await editor.waitForNotification("You have 0.0.1");
  await editor.clickButton("Update");
  await editor.waitForLog(/The server is installed.*The server is installed.*is running/s);
}
