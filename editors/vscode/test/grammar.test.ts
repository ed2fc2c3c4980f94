// The TextMate grammar, run by the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { parseRawGrammar, Registry } from "vscode-textmate";

const wasm = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(wasm).then(() => ({ createOnigScanner, createOnigString })),
  getInjections: () => ["cclint.directives"],
  loadGrammar: (scope) => {
    const name = scope === "source.tablegen" ? "tablegen" : "directives";
    const file = path.join(__dirname, `../language/${name}.tmLanguage.json`);
    return Promise.resolve(parseRawGrammar(readFileSync(file, "utf8"), file));
  },
});

/** A line, a token in it, and how that token's innermost scope starts. */
const CASES = [
  ["def CC_A : CallingConv<[", "def", "storage.type"],
  ["def CC_A : CallingConv<[", "CC_A", "entity.name.function"],
  ["CCAssignToStack<4, 0x10>", "CCAssignToStack", "entity.name.type"],
  ["CCAssignToStack<4, 0x10>", "0x10", "constant.numeric"],
  ["[8bit]", "[8bit]", "source"],
  ["!listconcat(a, b)", "!listconcat", "support.function"],
  ["(add GPR:$src)", "$src", "variable.parameter"],
  ['"a\\"b" def', "def", "storage.type"],
  ["[{ def }]", " def ", "string"],
  ["/* /* */ def */", " def ", "comment.block"],
  ["#ifdef WIDE", "#ifdef", "keyword.control.directive"],
  ["a#else", "#", "keyword.operator"],
  ["// cclint: allow(no-location)", "cclint: allow", "keyword.other"],
] as const;

for (const [line, text, scope] of CASES) {
  test(`in ${line}, ${text} is ${scope}`, async () => {
    const grammar = await registry.loadGrammar("source.tablegen");
    const tokens = grammar?.tokenizeLine(line, null).tokens ?? [];
    const token = tokens.find((it) => line.slice(it.startIndex, it.endIndex) === text);
    assert.equal(token?.scopes.at(-1)?.slice(0, scope.length), scope);
  });
}
