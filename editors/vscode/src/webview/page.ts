// The script of the layout panel.

import type { PanelMessage, Preview, View } from "../protocol";
import { Controls } from "./controls";
import { element, send } from "./dom";
import { drawPicture } from "./picture";
import { drawTable } from "./table";

const controls = new Controls();
const result = element("main", {}, "Reading the backend…");
let drawn = "";

function show(view: View): void {
  controls.show(view);
  // While a signature is half typed, the last good layout stays, dimmed.
  result.classList.toggle("stale", "error" in view.answer);
  const answer = JSON.stringify(view.answer);
  if ("error" in view.answer) {
    if (!drawn) result.replaceChildren();
  } else if (answer !== drawn) {
    drawn = answer;
    result.replaceChildren(...draw(view.answer));
  }
}

function draw(preview: Preview): HTMLElement[] {
  const { stack_size, assumed, notes, machine } = preview.layout;
  const said = Object.entries(machine ?? {}).filter(([, value]) => value !== "");
  const remarks = [...notes];
  if (said.length > 0) remarks.push(`Machine: ${said.map((pair) => `--${pair.join(" ")}`).join(" ")}.`);
  if (assumed.length > 0) remarks.push(`Assuming ${assumed.join(", ")}.`);
  return [
    drawPicture(preview.picture, stack_size),
    drawTable(preview),
    ...remarks.map((remark) => element("p", { className: "remark" }, remark)),
  ];
}

/** Pointing at one part of an argument outlines them all. */
result.onpointerover = ({ target }) => {
  const pointed = (target as Element).closest<HTMLElement>("[data-argument]")?.dataset.argument;
  for (const part of result.querySelectorAll<HTMLElement>("[data-argument]")) {
    part.classList.toggle("pointed", part.dataset.argument === pointed);
  }
};

window.addEventListener("message", ({ data }: MessageEvent<PanelMessage>) => {
  if (data.kind === "reset") controls.reset(data.choice);
  else show(data.view);
  controls.root.hidden &&= data.kind === "reset";
});

controls.root.hidden = true;
document.body.append(controls.root, result);
send({ kind: "ready" });
