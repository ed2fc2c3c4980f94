// Drives VS Code in Chromium as a user would. It waits for what is on the screen, never for a time.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as path from "node:path";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

const PATIENCE = 120_000;

export function launchChromium(): Promise<Browser> {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  const executablePath = folders.map((folder) => path.join(folder, "chromium")).find(existsSync);
  assert(executablePath, "chromium must be on PATH");
  const quiet = ["quic", "background-networking", "component-update", "sync", "gpu"];
  const onlyThisMachine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  return chromium.launch({
    executablePath,
    args: [...quiet.map((it) => `--disable-${it}`), onlyThisMachine],
  });
}

export class Workbench {
  readonly editor: Locator;
  readonly hover: Locator;
  readonly panel: FrameLocator;

  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE);
    this.editor = page.locator(".editor-instance > .monaco-editor").first();
    this.hover = this.editor.locator(".monaco-hover:visible");
    this.panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async open(address: string, file: string): Promise<void> {
    await this.page.goto(`${address}/?${new URLSearchParams({ folder: path.dirname(file) })}`);
    await this.openFile(path.basename(file));
  }

  async openFile(name: string): Promise<void> {
    await this.page.locator(".explorer-item", { hasText: name }).dblclick();
    await this.page
      .locator(`.editor-instance > .monaco-editor[data-uri$="/${name}"] .view-line`)
      .first()
      .waitFor();
  }

  /** Replaces the workspace's settings. It goes through the editor, to depend on no file watcher. */
  async configure(settings: object): Promise<void> {
    await this.page.keyboard.press("Control+1");
    await this.run("Open Workspace Settings (JSON)");
    const editor = this.page.locator('.monaco-editor[data-uri$="/settings.json"]');
    await editor.locator(".view-line").first().click();
    await this.page.keyboard.press("Control+a");
    await this.paste(JSON.stringify(settings));
    const unsaved = this.page.locator(".tab.dirty", { hasText: "settings.json" });
    await unsaved.waitFor();
    await this.page.keyboard.press("Control+s");
    await unsaved.waitFor({ state: "detached" });
    await this.page.locator(".tab", { hasText: "settings.json" }).click({ button: "middle" });
    await editor.waitFor({ state: "detached" });
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.page.keyboard.press("Control+1");
    await this.editor.and(this.page.locator(".focused")).waitFor();
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.locator(".quick-input-list", { hasText: new RegExp(`line ${line}\\b`, "i") }).waitFor();
    await this.page.keyboard.press("Enter");
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** Inserts text as a paste does, so that no bracket is closed and nothing is completed. */
  async paste(text: string): Promise<void> {
    await this.page.evaluate((pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, text);
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.pick(command);
  }

  async pick(entry: string | RegExp): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: entry }).first().click();
  }

  /** A control of the panel. */
  field(label: string): Locator {
    return this.panel.getByLabel(label, { exact: true });
  }

  typeSignature(signature: string): Promise<void> {
    return this.field("Signature").fill(signature);
  }

  cell(label: RegExp): Locator {
    return this.panel.locator(".picture").getByLabel(label).first();
  }

  status(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  problem(text: string): Locator {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  /** A popup closes whenever diagnostics arrive, so this asks again until `wanted` shows. */
  async insist(action: () => Promise<void>, wanted: Locator): Promise<void> {
    const deadline = Date.now() + PATIENCE;
    for (;;) {
      await action();
      try {
        await wanted.first().waitFor({ timeout: 10_000 });
        return;
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  async showHover(line: number, column: number, wanted: string): Promise<void> {
    const ask = async () => {
      await this.goTo(line, column);
      await this.page.keyboard.press("Control+k");
      await this.page.keyboard.press("Control+i");
    };
    await this.insist(ask, this.hover.filter({ hasText: wanted }));
  }
}
