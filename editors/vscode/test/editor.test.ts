// One session with the packaged extension on the faulty mixed-widths example. The tests run in order.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import * as path from "node:path";
import { measure, Session } from "./session";

const { home, step, find } = new Session("TapeCallingConv.td", (folder) => {
  cpSync(path.join(__dirname, "../../../examples/mixed-widths/faulty"), folder, { recursive: true });
});

step("the findings are problems", async (code) => {
  await code.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await code.page.keyboard.press("Control+Shift+m");
  await code.problem("register-overlap").first().waitFor();
  await code.problem("no-location").first().waitFor();
});

step("hover explains a convention and a register", async (code) => {
  await code.showHover(...find("CC_Tape :"), "R_37_w");
  await code.page.keyboard.press("Escape");
  await code.showHover(...find("R_35_b"), "Bytes");
  await code.page.keyboard.press("Escape");
});

step("the code lens opens the panel, which draws to scale", async (code) => {
  await code.editor.locator(".codelens-decoration a", { hasText: "Show layout" }).first().click();
  await code.typeSignature("i8, i16, i32");
  await code.cell(/^R_33_d, 4 bytes: #3 i32/).waitFor();
  const byte = await measure(code.cell(/^R_33_b, 1 byte: #1 i8/));
  const double = await measure(code.cell(/^R_33_d/));
  assert(Math.abs(double.width - 4 * byte.width) < 1, `${double.width} is not 4 × ${byte.width}`);
  assert.notEqual(byte.colour, double.colour);
});

step("holes are marked", async (code) => {
  await code.typeSignature("i32, i32, i16, i16, i16, i16, i16, i32");
  await code.cell(/2 bytes: a hole/).waitFor();
});

step("a click on a part goes to its rule", async (code) => {
  await code.cell(/^R_33_w/).click();
  await code.status(`Ln ${find("R_33_w")[0]},`).waitFor();
});

step("a wrong signature is pointed out", async (code) => {
  await code.typeSignature("i8, i3x");
  await code.panel.getByRole("alert").locator("mark", { hasText: "i3x" }).waitFor();
});

step("a fix removes its finding and updates the panel", async (code) => {
  await code.typeSignature(Array(9).fill("i8").join(", "));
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
  await code.cell(/^stack\+0, .*#9 i8/).waitFor();
});

step("a new convention can be picked, and its name stays text", async (code) => {
  const name = "CC_<b>Wide</b>";
  await code.goTo(1, 1);
  await code.paste(`def "${name}" : CallingConv<[
    CCIf<"State.getMachineFunction().getSubtarget<TapeSubtarget>().isWide()", CCAssignToStack<16, 16>>,
    CCAssignToStack<4, 4>]>;\n`);
  await code.panel.getByLabel("Convention", { exact: true }).selectOption({ label: name });
  await code.typeSignature("i32, i32");
  await code.cell(/^stack\+4, .*#2 i32/).waitFor();
  assert.equal(await code.panel.locator("b").count(), 0);
});

step("an assumption can be toggled", async (code) => {
  await code.panel.getByText("Assumptions").click();
  await code.panel.getByRole("checkbox", { name: "isWide()" }).check();
  await code.cell(/^stack\+16, .*#2 i32/).waitFor();
});

step("the panel follows the theme", async (code) => {
  const colourIn = async (theme: "Light" | "Dark") => {
    await code.configure({ "workbench.colorTheme": `Visual Studio ${theme}` });
    await code.panel.locator(`body.vscode-${theme.toLowerCase()}`).waitFor();
    return (await measure(code.cell(/#2 i32/))).colour;
  };
  assert.notEqual(await colourIn("Light"), await colourIn("Dark"));
});

step("a checkbox is drawn for the dark theme", async (code) => {
  const box = code.panel.getByRole("checkbox", { name: "isWide()" });
  assert.equal(await box.evaluate((it) => getComputedStyle(it).colorScheme), "dark");
});

step("the snippet for a rule ends in its comma", async (code) => {
  await code.goTo(2, 1);
  await code.page.keyboard.type("ccreg");
  await code.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "Register rule" }).waitFor();
  await code.page.keyboard.press("Enter");
  await code.page.keyboard.type("i64");
  await code.page.keyboard.press("Escape");
  await code.editor.locator(".view-line", { hasText: /\[i64\].*R1\]>>,\s+CCIf</ }).waitFor();
  await code.problem("undefined-name").first().waitFor();
  await code.page.keyboard.press("Control+z");
  await code.page.keyboard.press("Home");
  await code.page.keyboard.press("Control+Shift+k");
  await code.problem("undefined-name").first().waitFor({ state: "detached" });
});

step("settings reach the server", async (code) => {
  await code.problem("register-overlap").first().waitFor();
  await code.configure({ "cclint.lints": { "register-overlap": "allow" } });
  await code.problem("register-overlap").first().waitFor({ state: "detached" });
});

step("a missing server says what to do, and a corrected setting brings it back", async (code) => {
  await code.configure({ "cclint.server.path": path.join(home, "missing") });
  await code.page.locator(".notification-toast", { hasText: "cclint.server.path" }).waitFor();
  await code.configure({});
  await code.problem("register-overlap").first().waitFor();
});

step("unsaved C++ reaches the server", async (code) => {
  await code.goTo(1, 1);
  await code.paste('def CC_Probe : CallingConv<[CCCustom<"probe">, CCAssignToStack<4, 4>]>;\n');
  await code.panel.getByLabel("Convention", { exact: true }).selectOption("CC_Probe");
  await code.panel.locator(".unknown").first().waitFor();
  await code.openFile("TapeISelLowering.cpp");
  await code.goTo(1, 1);
  await code.paste(`bool probe(unsigned ValNo, MVT ValVT, MVT LocVT, CCValAssign::LocInfo LocInfo,
    ISD::ArgFlagsTy Flags, CCState &State) { return false; }\n`);
  await code.cell(/^stack\+4, .*#2 i32/).waitFor();
});
