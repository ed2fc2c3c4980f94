// Runs code-server on this machine alone, with folders of its own and the packaged extension.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.useModal": "off",
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
  "git.enabled": false,
  "files.autoSave": "off",
  // One line each, since only the rows in view exist.
  "problems.defaultViewMode": "table",
  "editor.minimap.enabled": false,
};

export class CodeServer {
  private child?: ChildProcess;

  constructor(private readonly home: string) {}

  /** Returns the address that it listens on. */
  async start(): Promise<string> {
    const program = process.env.CODE_SERVER;
    assert(program, "CODE_SERVER must name the code-server program");
    const env = {
      // Its native modules need the Node that it was installed with.
      PATH: [path.dirname(program), process.env.PATH].join(path.delimiter),
      HOME: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    const folders = ["--user-data-dir", this.folder("data"), "--extensions-dir", this.folder("extensions")];
    const vsix = path.resolve(__dirname, "../cclint.vsix");
    execFileSync(program, [...folders, "--install-extension", vsix], { env });
    writeFileSync(path.join(this.folder("data/User"), "settings.json"), JSON.stringify(SETTINGS));

    const flags = "--auth none --disable-telemetry --disable-update-check --disable-workspace-trust".split(
      " ",
    );
    const child = spawn(program, [...folders, ...flags, "--bind-addr", "127.0.0.1:0"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.child = child;
    process.once("exit", () => void this.stop());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    for await (const line of createInterface(child.stdout)) {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (!address) continue;
      setImmediate(() => child.stdout.resume());
      return address;
    }
    throw new Error("code-server ended before it listened");
  }

  /** Ends the whole process group, which holds the extension host and cclint too. */
  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (!child?.pid || child.exitCode !== null) return;
    process.kill(-child.pid, "SIGKILL");
    await once(child, "exit");
  }

  private folder(name: string): string {
    const folder = path.join(this.home, name);
    mkdirSync(folder, { recursive: true });
    return folder;
  }
}
