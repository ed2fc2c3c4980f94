import * as vscode from "vscode";
import { MachineBar } from "./machines";
import { LayoutPanel, type Subject, VIEW_TYPE } from "./panel";
import type { Call } from "./protocol";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionUri);
  const bar = new MachineBar(context.workspaceState, server);
  const panel = new LayoutPanel(context, server, bar);
  running = server;
  context.subscriptions.push(
    bar,
    panel,
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, panel),
    vscode.commands.registerCommand("cclint.selectMachine", () => bar.pick()),
    vscode.commands.registerCommand("cclint.showLayout", (argument: unknown) => {
      const subject = subjectOf(argument);
      if (subject) panel.show(subject);
      else void vscode.window.showInformationMessage("Open a file of a backend to see its layouts.");
    }),
    vscode.commands.registerCommand("cclint.restart", () => server.restart()),
    vscode.commands.registerCommand("cclint.showOutput", () => {
      server.output.show();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("cclint.server")) void server.restart();
      else if (change.affectsConfiguration("cclint")) void server.settingsChanged();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A code lens names a call, a menu names a file, and the command palette names nothing. */
function subjectOf(argument: unknown): Subject | undefined {
  if (isLens(argument)) {
    const { uri, ...call } = argument;
    return { uri: vscode.Uri.parse(uri), call };
  }
  const editor = vscode.window.activeTextEditor;
  if (argument instanceof vscode.Uri && argument.toString() !== editor?.document.uri.toString()) {
    return { uri: argument };
  }
  if (!editor) return undefined;
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri, position: { line, character } };
}

function isLens(argument: unknown): argument is Call & { uri: string } {
  return typeof argument === "object" && argument !== null && "uri" in argument;
}
