// One window of the packaged extension on a folder of its own, for the steps of one test file.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Locator } from "playwright-core";
import { CodeServer } from "./code-server";
import { launchChromium, Workbench } from "./workbench";

export class Session {
  readonly home = mkdtempSync(path.join(tmpdir(), "cclint-"));
  private readonly folder = path.join(this.home, "backend");
  private workbench?: Workbench;
  private hasFailed = false;

  /** `fill` writes the backend into a folder, and `file` is the first to be opened. */
  constructor(
    private readonly file: string,
    fill: (folder: string) => void,
  ) {
    const server = new CodeServer(this.home);
    let browser: Browser | undefined;
    before(async () => {
      mkdirSync(this.folder);
      fill(this.folder);
      const address = await server.start();
      browser = await launchChromium();
      this.workbench = new Workbench(await browser.newPage({ viewport: { width: 1500, height: 950 } }));
      await this.workbench.open(address, path.join(this.folder, file));
    });
    after(async () => {
      await server.stop();
      await browser?.close();
      rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  /** Each builds on the one before, so after a failure the rest fail at once. */
  readonly step = (name: string, body: (code: Workbench) => Promise<void>): void => {
    test(name, async () => {
      const code = this.workbench;
      assert(code && !this.hasFailed, "an earlier step failed");
      await body(code).catch(async (error: unknown) => {
        this.hasFailed = true;
        await code.page.screenshot({ path: path.join(__dirname, "failure.png") });
        throw error;
      });
    });
  };

  /** The line and column of some text in a file as it is saved. */
  readonly find = (text: string, file = this.file): [number, number] => {
    const lines = readFileSync(path.join(this.folder, file), "utf8").split("\n");
    const index = lines.findIndex((line) => line.includes(text));
    return [index + 1, (lines[index] ?? "").indexOf(text) + 1];
  };
}

export function measure(locator: Locator): Promise<{ width: number; colour: string }> {
  return locator.evaluate((it) => ({
    width: it.getBoundingClientRect().width,
    colour: getComputedStyle(it).backgroundColor,
  }));
}
