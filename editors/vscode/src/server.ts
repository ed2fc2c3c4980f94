// The life of the language server, and its custom requests.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import {
  type ClientCapabilities,
  DidChangeConfigurationNotification,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  LanguageClient,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";
import { findProgram } from "./program";
import type { Choice, Conventions, Position, Preview, Refusal } from "./protocol";

export class Server {
  readonly output = vscode.window.createOutputChannel("cclint");
  private readonly checked = new vscode.EventEmitter<void>();
  readonly onDidCheck = this.checked.event;
  /** Each restart and each request waits on this, so there is never a second server. */
  private client = Promise.resolve<LanguageClient | undefined>(undefined);

  constructor(private readonly extension: vscode.Uri) {}

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.output.appendLine(`The server did not stop cleanly: ${String(error)}`);
    });
  }

  /** Makes the server fetch the settings again. */
  async settingsChanged(): Promise<void> {
    const client = await this.client;
    if (!client?.isRunning()) return;
    await client.sendNotification(DidChangeConfigurationNotification.type, { settings: {} });
  }

  conventions(uri: vscode.Uri, position: Position | undefined, token: vscode.CancellationToken) {
    return this.request<Conventions>("cclint/conventions", uri, { position }, token);
  }

  layout(uri: vscode.Uri, choice: Choice, token: vscode.CancellationToken) {
    return this.request<Preview | Refusal>("cclint/layout", uri, choice, token);
  }

  private async request<T>(method: string, uri: vscode.Uri, params: object, token: vscode.CancellationToken) {
    const client = await this.client;
    if (!client?.isRunning()) throw new Error("The server is not running. Run “cclint: Restart Server”.");
    const textDocument = { uri: client.code2ProtocolConverter.asUri(uri) };
    const answer = await client.sendRequest<T | null>(method, { ...params, textDocument }, token);
    if (answer === null) throw new Error("The server cannot read this file. Save it with the extension .td.");
    return answer;
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = await findProgram(this.extension);
    if (!command) return undefined;
    const client = new LanguageClient(
      "cclint",
      "cclint",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file", language: "tablegen" }],
        initializationOptions: () => vscode.workspace.getConfiguration().get("cclint"),
        outputChannel: this.output,
      },
    );
    client.registerFeature(didCheckFeature);
    client.onNotification("cclint/didCheck", () => {
      this.checked.fire();
    });
    try {
      await client.start();
    } catch {
      return undefined; // The client has shown the error.
    }
    shareCompanionFiles(client);
    return client;
  }
}

const didCheckFeature: StaticFeature = {
  fillClientCapabilities(capabilities: ClientCapabilities) {
    capabilities.experimental = { cclintDidCheck: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

/** Sends unsaved C++ and cclint.toml, but leaves hover, rename and the rest there to their own servers. */
function shareCompanionFiles(client: LanguageClient): void {
  const documentSelector = [
    { scheme: "file", pattern: "**/*.{cpp,h}" },
    { scheme: "file", pattern: "**/cclint.toml" },
  ];
  const registration = () => ({
    id: randomUUID(),
    registerOptions: { documentSelector, syncKind: TextDocumentSyncKind.Incremental } as const,
  });
  client.getFeature(DidOpenTextDocumentNotification.method).register(registration());
  client.getFeature(DidChangeTextDocumentNotification.method).register(registration());
  client.getFeature(DidCloseTextDocumentNotification.method).register(registration());
}
