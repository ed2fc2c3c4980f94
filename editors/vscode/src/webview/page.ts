// The script of the layout panel.

import type { PanelMessage, Preview, Refusal, View } from "../protocol";
import { drawChanges } from "./changes";
import { Controls } from "./controls";
import { element, send, update } from "./dom";
import { drawPicture } from "./picture";
import { drawTable } from "./table";

const controls = new Controls();
const changes = element("div", { className: "changes", role: "status", hidden: true });
const result = element("main", {}, "Reading the backend…");
let drawn = "";

function show(view: View): void {
  const { choice, answer, beside } = view;
  controls.show(view);
  changes.hidden = choice.beside !== "HEAD";
  // The last verdict stays, dimmed, until the next one comes.
  changes.classList.add("stale");
  if (changes.hidden || !changes.hasChildNodes())
    changes.replaceChildren(element("p", {}, "Comparing with HEAD…"));
  // While a signature is half typed, the last good layout stays, dimmed.
  result.classList.toggle("stale", "error" in answer);
  const answers = JSON.stringify([answer, beside, changes.hidden]);
  if ("error" in answer) {
    if (!drawn) result.replaceChildren();
  } else if (answers !== drawn) {
    drawn = answers;
    const [left, right] = changes.hidden ? [] : ["Working copy", "HEAD"];
    result.replaceChildren(
      ...(beside ? [drawSide(answer, beside, left), drawSide(beside, answer, right)] : [draw(answer)]),
    );
  }
}

function drawSide(own: Preview | Refusal, other: Preview | Refusal, title?: string): HTMLElement {
  if ("error" in own)
    return element(
      "section",
      {},
      element("h1", {}, title ?? "The other machine"),
      element("p", { className: "problem" }, own.error.message),
    );
  const side = draw(own, "error" in other ? undefined : other);
  side.prepend(element("h1", {}, `${title ?? own.machine?.label ?? ""}: ${own.convention}`));
  return side;
}

function draw(preview: Preview, other?: Preview): HTMLElement {
  const { stack_size, assumed, notes } = preview.layout;
  const remarks = [...notes];
  if (assumed.length > 0 && !preview.machine) remarks.push(`Assuming ${assumed.join(", ")}.`);
  return element(
    "section",
    {},
    drawPicture(preview.picture, stack_size),
    drawTable(preview, other),
    ...remarks.map((remark) => element("p", { className: "remark" }, remark)),
  );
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
  else if (data.kind === "show") show(data.view);
  else {
    changes.classList.remove("stale");
    update(
      changes,
      drawChanges(data.changes, (call) => {
        controls.showCall(call);
      }),
    );
  }
  controls.root.hidden &&= data.kind !== "show";
});

controls.root.hidden = true;
document.body.append(controls.root, changes, result);
send({ kind: "ready" });
