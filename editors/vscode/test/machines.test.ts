// One session on a committed backend that has a subtarget and a lowering. The tests run in order.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { measure, Session } from "./session";

const LOWERING = "OakLowering.cpp";

const { step, find } = new Session("Oak.td", (folder) => {
  const fixture = readFileSync(path.join(__dirname, "../../../checker/src/fixture.txt"), "utf8");
  for (const file of `Oak.td\n${fixture}`.split("\n// ")) {
    const end = file.indexOf("\n");
    writeFileSync(path.join(folder, file.slice(0, end)), file.slice(end + 1));
  }
  const git = (...words: string[]) => execFileSync("git", words, { cwd: folder });
  git("init", "--quiet");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message=Oak");
});

step("the machine is picked in the status bar, and the panel follows it", async (code) => {
  await code.status("the default machine").waitFor();
  await code.run("cclint: Show Layout");
  await code.typeSignature("f64");
  await code.cell(/^stack\+0, .*#1 f64/).waitFor();
  assert(await code.panel.getByText("Assumptions").isHidden());
  await code.status("the default machine").click();
  await code.pick(/features \+tiny\s*$/);
  await code.status("+tiny").waitFor();
  await code.cell(/^stack\+4, .*#1 f64/).waitFor();
});

step("a machine can be typed, and a wrong one is pointed out", async (code) => {
  await code.field("Machine").selectOption({ label: "Another machine…" });
  const features = code.panel.getByRole("group", { name: "Machine, by hand" }).getByLabel("Features");
  await features.fill("+vector");
  await features.press("Enter");
  await code.panel.getByRole("alert").getByText("vectors").waitFor();
  await features.fill("+tiny,+vectors");
  await features.press("Enter");
  await code.status("+tiny,+vectors").waitFor();
});

step("the role and the calling convention choose the convention", async (code) => {
  await code.typeSignature("i32, i32, i32, i32");
  await code.field("Role").selectOption("Results");
  await code.panel
    .getByText(/hidden pointer/)
    .first()
    .waitFor();
  await code.field("Role").selectOption("Arguments");
  await code.cell(/^stack\+4, .*#4 i32/).waitFor();
  await code.field("Calling convention").selectOption("Fast");
  await code.cell(/^R3, .*#4 i32/).waitFor();
});

step("no argument is drawn in red", async (code) => {
  for (const number of [1, 2, 3, 4]) {
    const { colour } = await measure(code.cell(new RegExp(`#${number} i32`)));
    const [red = 0, green = 0, blue = 0] = colour.match(/\d+/g)?.map(Number) ?? [];
    assert(red <= Math.max(green, blue) || Math.abs(green - blue) > 15, `#${number} is ${colour}`);
  }
});

step("a part that C++ placed opens that line, and C++ has the lens", async (code) => {
  await code.cell(/^R3, /).click();
  await code.status(`Ln ${find("CCValAssign::getMem", LOWERING)[0]},`).waitFor();
  await code.editor.locator(".codelens-decoration a", { hasText: "Show layout" }).first().waitFor();
});

step("a pasted line gives the signature and the calling convention", async (code) => {
  await code.typeSignature("define coldcc void @f(i32 noundef %a, double %b) {");
  await code.cell(/^D1, .*#2 f64/).waitFor();
  await code.field("Calling convention").selectOption("C");
});

step("two machines stand side by side", async (code) => {
  await code.typeSignature("f64");
  await code.field("Compare with").selectOption({ index: 2 });
  const sides = code.panel.locator("main > section");
  await sides
    .nth(0)
    .getByLabel(/^stack\+4, .*#1 f64/)
    .first()
    .waitFor();
  await sides
    .nth(1)
    .getByLabel(/^stack\+0, .*#1 f64/)
    .first()
    .waitFor();
});

step("the choices outlive a reload of the window", async (code) => {
  await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
  await code.panel
    .locator("main > section")
    .nth(1)
    .getByLabel(/^stack\+0, .*#1 f64/)
    .first()
    .waitFor();
  await code.status("+tiny,+vectors").waitFor();
  assert.equal(await code.field("Signature").inputValue(), "f64");
});

step("the working copy stands beside HEAD, with the verdict", async (code) => {
  await code.field("Compare with").selectOption("HEAD");
  await code.panel.getByText("The ABI is the same as in HEAD.").waitFor();
  await code.page.keyboard.press("Control+1");
  await code.openFile("Oak.td");
  await code.goTo(...find("R0, R1, R2]"));
  await code.paste("R3, ");
  await code.panel.getByText("The ABI differs from HEAD's.").waitFor();
  await code.panel.locator(".changes button").first().click();
  const sides = code.panel.locator("main > section");
  await sides
    .filter({ hasText: "Working copy" })
    .getByLabel(/^R3, .*#1/)
    .waitFor();
  await sides
    .filter({ hasText: "HEAD" })
    .getByLabel(/^R0, .*#1/)
    .waitFor();
});

step("the keyboard reaches each control and part, which shows that it has the focus", async (code) => {
  await code.field("Machine").focus();
  const reached: string[] = [];
  while (!reached.at(-1)?.startsWith("R3")) {
    assert(reached.length < 40, reached.join(", "));
    await code.page.keyboard.press("Tab");
    const focused = await code.panel.locator(":focus").evaluate((it) => ({
      name: it.ariaLabel ?? it.id,
      outline: getComputedStyle(it).outlineWidth,
    }));
    assert.equal(focused.outline, "2px", focused.name);
    reached.push(focused.name);
  }
  for (const id of ["beside", "calling-conv", "role", "convention", "signature"])
    assert(reached.includes(id), id);
});

step("a narrow panel does not overflow", async (code) => {
  await code.typeSignature("<4 x float>, i32, double, ptr byval([9 x i32])");
  await code.cell(/#4/).waitFor();
  await code.page.setViewportSize({ width: 800, height: 950 });
  const page = code.panel.locator("html");
  while ((await measure(page)).width > 350) await code.page.waitForTimeout(50);
  assert.equal(await page.evaluate((it) => it.scrollWidth - it.clientWidth), 0);
});
