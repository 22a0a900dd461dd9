/** Drive VS Code as a user does, through a browser. Every DOM selector is in this file. */

import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

import { type Browser, chromium, errors, type Locator, type Page } from "playwright-core";

import { findOnPath, THIS_HOST } from "../src/host";
import { CodeServer, type Settings } from "./code-server";
import { PATIENCE_MS, waitFor } from "./wait";

const QUIET_SETTINGS: Settings = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontSize": 16,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort}",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const FOCUSED_ACTION = ".action-widget .monaco-list-row.action.focused";
const LIST_ROW = ".quick-input-list .monaco-list-row";
const STATUS_ITEM = '.statusbar-item[id="contextor.contextor.status"]';

/** How long one key press gets to show its effect. Long, because the next cancels its request. */
const ATTEMPT_MS = 40_000;

interface Setup {
  files: Record<string, string>;
  settings?: Settings;
  variables?: NodeJS.ProcessEnv;
}

/** Run `scenario` in a fresh VS Code whose workspace holds `files`, and leave nothing behind. */
export async function withEditor(
  { files, settings, variables }: Setup,
  scenario: (editor: Editor) => Promise<void>,
): Promise<void> {
  const root = await mkdtemp(path.join(tmpdir(), "contextor-"));
  const folder = path.join(root, "project");
  const server = new CodeServer(path.join(root, "vscode"));
  let browser: Browser | undefined;
  try {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
      await writeFile(path.join(folder, name), text);
    }
    const address = await server.start({ ...QUIET_SETTINGS, ...settings }, variables);
    browser = await chromium.launch({
      executablePath: commandOnPath("chromium"),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const page = await browser.newPage({ viewport: { width: 900, height: 420 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
    await scenario(new Editor(page, folder, server));
  } catch (error) {
    console.error(`Contextor's log:\n${await server.extensionLog()}`);
    throw error;
  } finally {
    await Promise.allSettled([browser?.close(), server.stop()]);
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export class Editor {
  constructor(
    private readonly page: Page,
    private readonly folder: string,
    private readonly server: CodeServer,
  ) {}

  /** Open a file with the cursor at its end. */
  async open(name: string): Promise<void> {
    await this.page.locator(`.explorer-folders-view [role=treeitem][aria-label="${name}"]`).click();
    await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-lines`).click();
    await this.press("Control+End");
  }

  /** Open a notebook with the cursor at the end of its last cell. */
  async openNotebook(name: string): Promise<void> {
    await this.page.locator(`.explorer-folders-view [role=treeitem][aria-label="${name}"]`).click();
    await this.page.locator(".notebookOverlay .code-cell-row .view-lines").last().click();
    await this.press("Control+End");
  }

  /** Change a file behind the editor's back. */
  writeFile(name: string, text: string): Promise<void> {
    return writeFile(path.join(this.folder, name), text);
  }

  async waitForEditorText(text: string): Promise<void> {
    await this.page.locator(".view-line", { hasText: text }).waitFor();
  }

  async runCommand(title: string): Promise<void> {
    await this.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(LIST_ROW, { hasText: label }).first().click();
  }

  async answer(prompt: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.press("Enter");
  }

  dialogText(): Promise<string> {
    return this.page.locator(".monaco-dialog-box").innerText();
  }

  async userSetting(key: string): Promise<unknown> {
    return (await this.server.userSettings())[key];
  }

  /** Returns the tooltip. */
  async waitForStatus(text: string | RegExp): Promise<string> {
    const item = this.page.locator(STATUS_ITEM, { hasText: text });
    return (await item.getAttribute("aria-label")) ?? "";
  }

  async clickStatus(): Promise<void> {
    await this.page.locator(STATUS_ITEM).click();
  }

  /** Press the key of "List Suggestions", and return the first row that has a confidence. */
  async listSuggestions(): Promise<string> {
    await this.press("Control+Alt+.");
    return this.page.locator(`${LIST_ROW}:visible`, { hasText: "%" }).first().innerText();
  }

  async waitForNotification(text: string | RegExp): Promise<void> {
    await this.page.locator(".notification-list-item", { hasText: text }).waitFor();
  }

  countNotifications(text: string): Promise<number> {
    return this.page.locator(".notification-list-item", { hasText: text }).count();
  }

  async waitForLog(pattern: RegExp): Promise<void> {
    await waitFor(`the log to match ${String(pattern)}`, async () =>
      pattern.test(await this.server.extensionLog()),
    );
  }

  async waitForServer(): Promise<void> {
    await waitFor("the server to start", async () => {
      const log = await this.server.extensionLog();
      const running = log.includes("The server is running.");
      if (!running && log.includes("[error]")) {
        throw new Error("The server failed to start. Is `contextor` on PATH?");
      }
      return running;
    });
  }

  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  press(keys: string): Promise<void> {
    return this.page.keyboard.press(keys);
  }

  /** Press Ctrl+. until the menu opens: VS Code drops a request that a late edit overtakes. */
  async openQuickFixes(): Promise<void> {
    // As a person would. VS Code's own request, 250 ms after the last key, cancels an earlier one.
    await this.page.waitForTimeout(600);
    await waitFor("the Quick Fix menu", async () => {
      await this.press("Control+.");
      return appears(this.page.locator(FOCUSED_ACTION));
    });
  }

  focusedQuickFix(): Promise<string> {
    return this.page.locator(FOCUSED_ACTION).innerText();
  }

  async waitForGhostText(): Promise<void> {
    const ghostText = ".ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text";
    await this.page.locator(ghostText).first().waitFor();
  }

  /** Save until the file on disk matches `pattern`: the server's edits may arrive late. */
  async saveWhenItHas(name: string, pattern: RegExp): Promise<string> {
    let saved = "";
    try {
      await waitFor(`${name} to match ${String(pattern)}`, async () => {
        await this.press("Control+s");
        saved = await readFile(path.join(this.folder, name), "utf8");
        return pattern.test(saved);
      });
    } catch (error) {
      console.error(`${name} holds:\n${saved}`);
      throw error;
    }
    return saved;
  }

  /** The text of every error notification, once there is one. */
  async errorMessages(): Promise<string[]> {
    const messages = this.page
      .locator(".notification-list-item:has(.codicon-error)")
      .locator(".notification-list-item-message");
    await messages.first().waitFor();
    return messages.allInnerTexts();
  }

  async clickButton(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  /** A finished progress notification stays for a moment, and has such a button too. */
  async cancel(title: string): Promise<void> {
    const notification = this.page.getByRole("dialog", { name: title });
    await notification.getByRole("button", { name: "Cancel", exact: true }).click();
  }

  async waitForSetting(key: string): Promise<void> {
    await this.page.locator(`.settings-editor [data-key="${key}"]`).waitFor();
  }

  async screenshot(file: string): Promise<void> {
    await this.page.screenshot({ path: file });
  }
}

async function appears(locator: Locator): Promise<boolean> {
  try {
    await locator.waitFor({ timeout: ATTEMPT_MS });
    return true;
  } catch (error) {
    if (error instanceof errors.TimeoutError) {
      return false;
    }
    throw error;
  }
}

export function commandOnPath(command: string): string {
  const found = findOnPath(command, THIS_HOST);
  if (!found) {
    throw new Error(`${command} is not on PATH.`);
  }
  return found;
}
