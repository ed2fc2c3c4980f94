// The life of the language server, and its custom requests.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import {
  type ClientCapabilities,
  CodeLensRequest,
  DefinitionRequest,
  DidChangeConfigurationNotification,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  HoverRequest,
  LanguageClient,
  ReferencesRequest,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";
import { findProgram } from "./program";
import type { Call, Changes, Conventions, Machine, Machines, Position, Preview, Refusal } from "./protocol";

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

  conventions(uri: vscode.Uri, position: Position | undefined, token?: vscode.CancellationToken) {
    return this.request<Conventions>("cclint/conventions", uri, { position }, token);
  }

  layout(uri: vscode.Uri, call: Call & { revision?: string }, token: vscode.CancellationToken) {
    return this.request<Preview | Refusal>("cclint/layout", uri, call, token);
  }

  machines(uri: vscode.Uri) {
    return this.request<Machines>("cclint/machines", uri, {});
  }

  selectMachine(uri: vscode.Uri, machine: Machine | undefined) {
    return this.request<Machines | Refusal>("cclint/selectMachine", uri, { machine });
  }

  diff(uri: vscode.Uri, token: vscode.CancellationToken) {
    return this.request<Changes | Refusal>("cclint/diff", uri, {}, token);
  }

  private async request<T>(
    method: string,
    uri: vscode.Uri,
    params: object,
    token?: vscode.CancellationToken,
  ) {
    const client = await this.client;
    if (!client?.isRunning()) throw new Error("The server is not running. Run “cclint: Restart Server”.");
    const textDocument = { uri: client.code2ProtocolConverter.asUri(uri) };
    const answer = await client.sendRequest<T | null>(
      method,
      { ...params, textDocument },
      ...(token ? [token] : []),
    );
    if (answer === null)
      throw new Error("This file belongs to no backend. Is it saved, beside the TableGen?");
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
    this.checked.fire();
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

const CPP = [{ scheme: "file", pattern: "**/*.{cpp,cc,cxx,h,hh,hpp,inc,def}" }];

/** In C++, these add to what clangd says. The rest, where only one server can answer, is left to it. */
function shareCompanionFiles(client: LanguageClient): void {
  const documentSelector = [...CPP, { scheme: "file", pattern: "**/cclint.toml" }];
  const sync = () => ({
    id: randomUUID(),
    registerOptions: { documentSelector, syncKind: TextDocumentSyncKind.Incremental } as const,
  });
  client.getFeature(DidOpenTextDocumentNotification.method).register(sync());
  client.getFeature(DidChangeTextDocumentNotification.method).register(sync());
  client.getFeature(DidCloseTextDocumentNotification.method).register(sync());
  const inCpp = () => ({ id: randomUUID(), registerOptions: { documentSelector: CPP } });
  client.getFeature(HoverRequest.method).register(inCpp());
  client.getFeature(CodeLensRequest.method).register(inCpp());
  client.getFeature(ReferencesRequest.method).register(inCpp());
  client.getFeature(DefinitionRequest.method).register(inCpp());
}
