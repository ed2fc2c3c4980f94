// The machine of each backend: in the status bar, and kept for the next window.

import * as vscode from "vscode";
import { isSameMachine, type Machine, type Machines } from "./protocol";
import type { Server } from "./server";

const FIELDS = [
  ["triple", "Triple, as llc's -mtriple"],
  ["cpu", "CPU, as llc's -mcpu; may be empty"],
  ["features", "Features, such as +a,-b; may be empty"],
  ["abi", "ABI, as llc's -target-abi; may be empty"],
] as const;

export class MachineBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "cclint.machine",
    vscode.StatusBarAlignment.Right,
    101,
  );
  private readonly picked = new vscode.EventEmitter<Machines>();
  readonly onDidPick = this.picked.event;
  private readonly subscriptions: vscode.Disposable;
  /** It stays while the panel has the focus. */
  private file?: vscode.Uri;

  constructor(
    private readonly memory: vscode.Memento,
    private readonly server: Server,
  ) {
    this.item.name = "cclint: Machine";
    this.item.command = "cclint.selectMachine";
    this.item.tooltip = "The machine that cclint's hovers and layouts are for";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidCheck(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Tells a new server what was chosen before. */
  async machinesOf(file: vscode.Uri): Promise<Machines> {
    const listed = await this.server.machines(file);
    const kept = this.memory.get<Machine>(key(listed));
    const answer = kept && !listed.selected ? await this.server.selectMachine(file, kept) : listed;
    return "error" in answer ? listed : answer;
  }

  /** Gives the reason if the backend has no such machine. */
  async select(file: vscode.Uri, machine: Machine | undefined): Promise<Machines | string> {
    const answer = await this.server.selectMachine(file, machine);
    if ("error" in answer) return answer.error.message;
    await this.memory.update(key(answer), machine);
    this.file ??= file;
    await this.refresh();
    return answer;
  }

  async pick(): Promise<void> {
    const { file } = this;
    const listed = file && (await this.machinesOf(file).catch(() => undefined));
    if (!file || !listed?.current) {
      void vscode.window.showInformationMessage("Open a file of a backend that has a subtarget in C++.");
      return;
    }
    const current = listed.current.machine;
    const items = listed.machines.map(({ label, machine }) => ({
      label,
      description: isSameMachine(machine, current) ? "current" : undefined,
      machine,
    }));
    const [other, reset] = [{ label: "Another triple, CPU or features…" }, { label: "As the settings say" }];
    const picked = await vscode.window.showQuickPick<{ label: string; machine?: Machine }>(
      [...items, other, reset],
      { title: "Machine" },
    );
    const machine = picked === other ? await askForMachine(current) : picked?.machine;
    if (!machine && picked !== reset) return;
    const answer = await this.select(file, machine);
    if (typeof answer === "string") void vscode.window.showErrorMessage(withoutLinks(answer));
    else this.picked.fire(answer);
  }

  private async refresh(): Promise<void> {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    // After a reload the panel may have the focus from the start.
    const active = (activeTextEditor ?? (this.file ? undefined : visibleTextEditors[0]))?.document.uri;
    const file = (this.file = active?.scheme === "file" ? active : this.file);
    const listed = file && (await this.machinesOf(file).catch(() => undefined));
    if (file !== this.file) return;
    this.item.text = `$(chip) ${listed?.current?.label ?? ""}`;
    if (listed?.current) this.item.show();
    else this.item.hide();
  }
}

function key({ root }: Machines): string {
  return `machine ${root}`;
}

/** A notification makes a link of `[text](target)`, and the message quotes what the user typed. */
function withoutLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

async function askForMachine(start: Machine): Promise<Machine | undefined> {
  const machine = { ...start };
  for (const [index, [field, prompt]] of FIELDS.entries()) {
    const title = `Machine (${index + 1}/${FIELDS.length})`;
    const value = await vscode.window.showInputBox({ title, prompt, value: machine[field] });
    if (value === undefined) return undefined;
    machine[field] = value.trim();
  }
  return machine;
}
