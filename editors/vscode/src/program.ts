// Finds the cclint program, and says what to do if there is none.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const SETTING = "cclint.server.path";

export async function findProgram(extension: vscode.Uri): Promise<string | undefined> {
  const configured = vscode.workspace.getConfiguration().get(SETTING, "").trim();
  // A package built on another system carries a program that does not run here.
  const candidates = configured ? [resolve(configured)] : [bundled(extension), "cclint"];
  for (const candidate of candidates) {
    if (await isCclint(candidate)) return candidate;
  }
  void reportMissing(configured);
  return undefined;
}

function bundled(extension: vscode.Uri): string {
  return path.join(extension.fsPath, "server", process.platform === "win32" ? "cclint.exe" : "cclint");
}

/** A bare name is left for the system to find on PATH. */
function resolve(program: string): string {
  if (path.basename(program) === program) return program;
  if (program.startsWith("~/")) return path.join(homedir(), program.slice(2));
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  return path.resolve(folder, program.replace("${workspaceFolder}", folder));
}

async function isCclint(program: string): Promise<boolean> {
  try {
    const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: 30_000 });
    return stdout.startsWith("cclint ");
  } catch {
    return false;
  }
}

async function reportMissing(configured: string): Promise<void> {
  const message = configured
    ? `The cclint server cannot be run from the path in the setting ${SETTING}. ` +
      "Correct it, or clear it to use the server that comes with the extension."
    : "No cclint server for this system was found. Run `cargo install --locked --path .` in a checkout " +
      `of cclint, or set ${SETTING} to the program.`;
  const answer = await vscode.window.showErrorMessage(message, "Open Settings", "Try Again");
  if (answer === "Open Settings")
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  if (answer === "Try Again") await vscode.commands.executeCommand("cclint.restart");
}
