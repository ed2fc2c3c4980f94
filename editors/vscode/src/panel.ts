// The layout panel: asks the server, and hands the answers to the page in webview/.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Choice, Convention, Location, PageMessage, PanelMessage, Position, View } from "./protocol";
import type { Server } from "./server";

/** A file, and in it a convention by name or by position. */
export interface Subject {
  uri: vscode.Uri;
  convention?: string;
  position?: Position;
}

export class LayoutPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private subject?: Subject;
  private choice: Choice = {};
  private conventions: Convention[] = [];
  private pending?: vscode.CancellationTokenSource;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(subject: Subject): void {
    this.subject = subject;
    // The signature stays, so that conventions can be compared on it.
    this.choice = { convention: subject.convention, signature: this.choice.signature };
    this.conventions = [];
    this.panel ??= this.create();
    this.panel.title = `Layout: ${path.basename(subject.uri.fsPath)}`;
    this.panel.reveal(undefined, true);
    this.receive({ kind: "ready" });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      "cclint.layout",
      "Layout",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [assets] },
    );
    const subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: PageMessage) => {
        this.receive(message);
      }),
      this.server.onDidCheck(() => this.refresh()),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.pending?.cancel();
      this.panel = undefined;
      this.choice = {};
    });
    panel.webview.html = page(panel.webview, assets);
    return panel;
  }

  private receive(message: PageMessage): void {
    if (message.kind === "reveal") {
      void this.reveal(message.location);
      return;
    }
    if (message.kind === "choose") this.choice = message.choice;
    else this.post({ kind: "reset", choice: this.choice });
    void this.refresh();
  }

  /** A hidden page is unloaded, and says that it is ready when it is shown again. */
  private async refresh(): Promise<void> {
    if (!this.subject || !this.panel?.visible) return;
    this.pending?.cancel();
    this.pending = new vscode.CancellationTokenSource();
    const { token } = this.pending;
    const answer = await this.ask(this.subject, token).catch((error: unknown) => ({
      error: { message: error instanceof Error ? error.message : String(error) },
    }));
    if (token.isCancellationRequested) return;
    this.post({ kind: "show", view: { choice: this.choice, conventions: this.conventions, answer } });
  }

  private async ask(subject: Subject, token: vscode.CancellationToken): Promise<View["answer"]> {
    const listed = await this.server.conventions(subject.uri, subject.position, token);
    if (token.isCancellationRequested) throw new vscode.CancellationError();
    this.conventions = listed.conventions;
    this.choice.convention ??= listed.default ?? undefined;
    return this.server.layout(subject.uri, this.choice, token);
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
