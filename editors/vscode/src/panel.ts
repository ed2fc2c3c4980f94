// The layout panel: asks the server, and hands the answers to the page in webview/.

import * as path from "node:path";
import * as vscode from "vscode";
import type { MachineBar } from "./machines";
import {
  type Call,
  type Choice,
  isSameMachine,
  type Location,
  type PageMessage,
  type PanelMessage,
  type Position,
  type Refusal,
  type View,
} from "./protocol";
import type { Server } from "./server";

export const VIEW_TYPE = "cclint.layout";

/** A file, and in it a call by what a lens says or by a position. */
export interface Subject {
  uri: vscode.Uri;
  call?: Call;
  position?: Position;
}

/** Choices are kept for each backend. The signature is one for all, so that they can be compared on it. */
export class LayoutPanel implements vscode.Disposable, vscode.WebviewPanelSerializer {
  private panel?: vscode.WebviewPanel;
  private file?: vscode.Uri;
  private root?: string;
  private choice: Choice = {};
  /** Refreshes wait for it, since the choices are not known before the backend is. */
  private opening = Promise.resolve();
  private pending?: vscode.CancellationTokenSource;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly bar: MachineBar,
  ) {}

  show(subject: Subject): void {
    const column = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.panel ??= this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Layout", column));
    this.panel.reveal(undefined, true);
    this.open(subject);
  }

  /** After a reload of the window. */
  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const file = this.context.workspaceState.get<string>("file");
    if (this.panel || !file) panel.dispose();
    else {
      this.panel = this.adopt(panel);
      this.open({ uri: vscode.Uri.parse(file) });
    }
    return Promise.resolve();
  }

  /** Leaves the panel open, so that VS Code can bring it back. */
  dispose(): void {
    this.pending?.cancel();
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    const subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: PageMessage) => this.receive(message)),
      this.server.onDidCheck(() => this.refresh()),
      this.bar.onDidPick(({ root, selected, current }) => {
        if (root !== this.root) return;
        this.keep({ ...this.choice, machine: selected ? current?.machine : undefined });
        void this.receive({ kind: "ready" });
      }),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.pending?.cancel();
      this.panel = undefined;
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = page(panel.webview, assets);
    return panel;
  }

  private open({ uri, call, position }: Subject): void {
    if (this.panel) this.panel.title = `Layout: ${path.basename(uri.fsPath)}`;
    const recall = async () => {
      const memory = this.context.workspaceState;
      void memory.update("file", uri.toString());
      this.file = uri;
      this.root = (await this.bar.machinesOf(uri).catch(() => undefined))?.root;
      const listed = position && (await this.server.conventions(uri, position).catch(() => undefined));
      const named = call ?? (listed?.around ? { convention: listed.around } : undefined);
      const kept = {
        ...memory.get<Choice>(`choice ${this.root}`),
        signature: memory.get<string>("signature"),
      };
      // The server knows the selected machine, and leaves it for one that comes to the convention.
      this.keep(
        named ? { signature: kept.signature, beside: kept.beside, assume: kept.assume, ...named } : kept,
      );
    };
    this.opening = this.opening.then(recall);
    void this.receive({ kind: "ready" });
  }

  private keep(choice: Choice): void {
    this.choice = choice;
    void this.context.workspaceState.update(`choice ${this.root}`, choice);
    void this.context.workspaceState.update("signature", choice.signature);
  }

  private async receive(message: PageMessage): Promise<void> {
    if (message.kind === "reveal") return this.reveal(message.location);
    await this.opening;
    if (message.kind === "ready") this.post({ kind: "reset", choice: this.choice });
    else {
      const { machine } = message.choice;
      const isNew = !isSameMachine(machine, this.choice.machine);
      this.keep(message.choice);
      // The layout tells what is wrong with a machine.
      if (isNew && this.file) await this.bar.select(this.file, machine).catch(() => undefined);
    }
    await this.refresh();
  }

  /** A hidden page is unloaded, and says that it is ready when it is shown again. */
  private async refresh(): Promise<void> {
    await this.opening;
    const { file, choice } = this;
    if (!file || !this.panel?.visible) return;
    this.pending?.cancel();
    this.pending = new vscode.CancellationTokenSource();
    const { token } = this.pending;
    const post = (message: PanelMessage) => {
      if (!token.isCancellationRequested) this.post(message);
    };
    const view = await this.ask(file, choice, token).catch((error: unknown) => ({
      choice,
      conventions: [],
      answer: refusal(error),
    }));
    post({ kind: "show", view });
    if (choice.beside === "HEAD")
      post({ kind: "changes", changes: await this.server.diff(file, token).catch(refusal) });
  }

  private async ask(file: vscode.Uri, choice: Choice, token: vscode.CancellationToken): Promise<View> {
    const { beside, ...call } = choice;
    const machines = await this.bar.machinesOf(file);
    const [{ conventions }, answer] = await Promise.all([
      this.server.conventions(file, undefined, token),
      this.server.layout(file, call, token),
    ]);
    if (!beside || "error" in answer) return { choice, conventions, machines, answer };
    const { signature, results, layout } = answer;
    // Another machine's lowering picks its own convention.
    const other = beside === "HEAD" ? { revision: beside } : { machine: beside, convention: undefined };
    const same = { ...call, signature, results, callingConv: layout.calling_conv, ...other };
    return { choice, conventions, machines, answer, beside: await this.server.layout(file, same, token) };
  }

  private post(message: PanelMessage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async reveal({ uri, range: { start, end } }: Location): Promise<void> {
    const file = vscode.Uri.parse(uri);
    const elsewhere = vscode.window.visibleTextEditors.filter((it) => it.viewColumn !== undefined);
    const editor = elsewhere.find((it) => it.document.uri.fsPath === file.fsPath) ?? elsewhere[0];
    await vscode.window.showTextDocument(file, {
      viewColumn: editor?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}

function refusal(error: unknown): Refusal {
  return { error: { message: error instanceof Error ? error.message : String(error) } };
}

/** It holds none of the user's text: the script adds that, as text nodes. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${asset("style.css")}">
        <title>Layout</title>
      </head>
      <body><script src="${asset("page.js")}"></script></body>
    </html>`;
}
