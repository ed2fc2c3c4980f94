// One session with the packaged extension on the faulty mixed-widths example. The tests run in order.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Locator } from "playwright-core";
import { CodeServer } from "./code-server";
import { launchChromium, Workbench } from "./workbench";

const home = mkdtempSync(path.join(tmpdir(), "cclint-"));
const file = path.join(home, "tape", "TapeCallingConv.td");
const server = new CodeServer(home);
let browser: Browser | undefined;
let code: Workbench;
let hasFailed = false;

before(async () => {
  cpSync(path.join(__dirname, "../../../examples/mixed-widths/faulty"), path.dirname(file), {
    recursive: true,
  });
  const address = await server.start();
  browser = await launchChromium();
  code = new Workbench(await browser.newPage({ viewport: { width: 1500, height: 950 } }));
  await code.open(address, file);
});

after(async () => {
  await server.stop();
  await browser?.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

/** Each builds on the one before, so after a failure the rest fail at once. */
function step(name: string, body: () => Promise<void>): void {
  test(name, async () => {
    assert(!hasFailed, "an earlier step failed");
    await body().catch(async (error: unknown) => {
      hasFailed = true;
      await code.page.screenshot({ path: path.join(__dirname, "failure.png") });
      throw error;
    });
  });
}

/** The line and column of some text in the example as it was opened. */
function find(text: string): [number, number] {
  const lines = readFileSync(file, "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(text));
  return [index + 1, (lines[index] ?? "").indexOf(text) + 1];
}

function typeSignature(signature: string): Promise<void> {
  return code.panel.getByLabel("Signature", { exact: true }).fill(signature);
}

function cell(label: RegExp): Locator {
  return code.panel.locator(".picture").getByLabel(label);
}

function measure(locator: Locator): Promise<{ width: number; colour: string }> {
  return locator.evaluate((it) => ({
    width: it.getBoundingClientRect().width,
    colour: getComputedStyle(it).backgroundColor,
  }));
}

step("the findings are problems", async () => {
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.page.keyboard.press("Control+Shift+m");
  await code.problem("register-overlap").first().waitFor();
  await code.problem("no-location").first().waitFor();
});

step("hover explains a convention and a register", async () => {
  await code.showHover(...find("CC_Tape :"), "R_37_w");
  await code.page.keyboard.press("Escape");
  await code.showHover(...find("R_35_b"), "Bytes");
  await code.page.keyboard.press("Escape");
});

step("the code lens opens the panel, which draws to scale", async () => {
  await code.editor.locator(".codelens-decoration a", { hasText: "Show layout" }).first().click();
  await typeSignature("i8, i16, i32");
  await cell(/^R_33_d, 4 bytes: #3 i32/).waitFor();
  const byte = await measure(cell(/^R_33_b, 1 byte: #1 i8/));
  const double = await measure(cell(/^R_33_d/));
  assert(Math.abs(double.width - 4 * byte.width) < 1, `${double.width} is not 4 × ${byte.width}`);
  assert.notEqual(byte.colour, double.colour);
});

step("holes are marked", async () => {
  await typeSignature("i32, i32, i16, i16, i16, i16, i16, i32");
  await cell(/2 bytes: a hole/).waitFor();
});

step("a click on a part goes to its rule", async () => {
  await cell(/^R_33_w/).click();
  await code.status(`Ln ${find("R_33_w")[0]},`).waitFor();
});

step("a wrong signature is pointed out", async () => {
  await typeSignature("i8, i3x");
  await code.panel.getByRole("alert").locator("mark", { hasText: "i3x" }).waitFor();
});

step("a fix removes its finding and updates the panel", async () => {
  await typeSignature(Array(9).fill("i8").join(", "));
  await code.panel.getByRole("cell", { name: "no location" }).waitFor();
  const fix = code.page.locator(".action-widget .monaco-list-row.action", {
    hasText: "stack rule for i8",
  });
  await code.insist(async () => {
    await code.goTo(...find("CCIfType<[i8]"));
    await code.page.keyboard.press("Control+.");
  }, fix);
  await code.page.keyboard.press("Enter");
  await code.problem("no-location").waitFor({ state: "detached" });
  await cell(/^stack\+0, .*#9 i8/).waitFor();
});

step("a new convention can be picked, and its name stays text", async () => {
  const name = "CC_<b>Wide</b>";
  await code.goTo(1, 1);
  await code.paste(`def "${name}" : CallingConv<[
    CCIf<"State.getMachineFunction().getSubtarget<TapeSubtarget>().isWide()", CCAssignToStack<16, 16>>,
    CCAssignToStack<4, 4>]>;\n`);
  await code.panel.getByLabel("Convention", { exact: true }).selectOption({ label: name });
  await typeSignature("i32, i32");
  await cell(/^stack\+4, .*#2 i32/).waitFor();
  assert.equal(await code.panel.locator("b").count(), 0);
});

step("an assumption can be toggled", async () => {
  await code.panel.getByText("Assumptions").click();
  await code.panel.getByRole("checkbox", { name: "isWide()" }).check();
  await cell(/^stack\+16, .*#2 i32/).waitFor();
});

step("the panel follows the theme", async () => {
  const colourIn = async (theme: "Light" | "Dark") => {
    await code.configure({ "workbench.colorTheme": `Visual Studio ${theme}` });
    await code.panel.locator(`body.vscode-${theme.toLowerCase()}`).waitFor();
    return (await measure(cell(/#2 i32/))).colour;
  };
  assert.notEqual(await colourIn("Light"), await colourIn("Dark"));
});

step("settings reach the server", async () => {
  await code.problem("register-overlap").first().waitFor();
  await code.configure({ "cclint.lints": { "register-overlap": "allow" } });
  await code.problem("register-overlap").first().waitFor({ state: "detached" });
});

step("a missing server says what to do, and a corrected setting brings it back", async () => {
  await code.configure({ "cclint.server.path": path.join(home, "missing") });
  await code.page.locator(".notification-toast", { hasText: "cclint.server.path" }).waitFor();
  await code.configure({});
  await code.problem("register-overlap").first().waitFor();
});

step("unsaved C++ reaches the server", async () => {
  await code.goTo(1, 1);
  await code.paste('def CC_Probe : CallingConv<[CCCustom<"probe">, CCAssignToStack<4, 4>]>;\n');
  await code.panel.getByLabel("Convention", { exact: true }).selectOption("CC_Probe");
  await code.panel.locator(".unknown").first().waitFor();
  await code.openFile("TapeISelLowering.cpp");
  await code.goTo(1, 1);
  await code.paste(`bool probe(unsigned ValNo, MVT ValVT, MVT LocVT, CCValAssign::LocInfo LocInfo,
    ISD::ArgFlagsTy Flags, CCState &State) { return false; }\n`);
  await cell(/^stack\+4, .*#2 i32/).waitFor();
});
