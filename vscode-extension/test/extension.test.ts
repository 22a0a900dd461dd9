/**
 * The packaged extension in real VS Code. Needs `code-server`, `chromium` and `contextor` on PATH.
 * conda-forge's code-server runs the first `node` on PATH, and loads no extension on Node 20.
 *
 * Set SCREENSHOT to a file name to get a picture of the Quick Fix menu.
 */

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { type Editor, withEditor } from "./editor";

const files = {
  "parcels.py": "parcels = [3, 1, 2]\n",
  "report.py": "def report(title):\n    print(title)",
};

test("a comment becomes code", () =>
  withEditor({ files }, async (editor) => {
    // In this order, the model has loaded by the time that ghost text is due.
    await checkQuickFix(editor);
    await checkGhostText(editor);
  }));

test("a missing server gives one error, which leads to the setting", () =>
  withEditor({ files, settings: { "contextor.serverPath": "./missing" } }, async (editor) => {
    await editor.open("parcels.py");
    const messages = await editor.errorMessages();
    assert.equal(messages.length, 1);
    assert.match(messages.join(), /could not start "\.\/missing serve".*contextor-lsp/);

    await editor.clickButton("Open Setting");
    await editor.waitForSetting("contextor.serverPath");
  }));

test("an untrusted workspace can't choose the server", () =>
  withEditor(
    {
      files: { ...files, ".vscode/settings.json": '{"contextor.serverPath": "./from-workspace"}' },
      settings: {
        "contextor.serverPath": "./from-user",
        "security.workspace.trust.enabled": true,
        "security.workspace.trust.startupPrompt": "never",
      },
    },
    async (editor) => {
      await editor.open("parcels.py");
      assert.match((await editor.errorMessages()).join(), /could not start "\.\/from-user serve"/);
    },
  ));

async function checkQuickFix(editor: Editor): Promise<void> {
  await editor.open("parcels.py");
  await editor.waitForServer();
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
