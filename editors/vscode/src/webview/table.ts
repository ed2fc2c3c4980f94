// Each part of each argument, with its place and the rules that took it there.

import type { Part, Preview, Step } from "../protocol";
import { element, jump, tint } from "./dom";

/** Marks the arguments that `other` places elsewhere. */
export function drawTable({ layout, picture, steps, results }: Preview, other?: Preview): HTMLElement {
  if (layout.args.length === 0)
    return element("p", {}, results ? "Nothing is returned." : "The signature has no arguments.");
  const headings = [results ? "Result" : "Argument", "Place", "Rules"].map((name) =>
    element("th", { scope: "col" }, name),
  );
  const bodies = layout.args.map(({ parts }, index) => {
    const rows = parts.map((part, at) =>
      element("tr", {}, drawPlace(part), drawSteps(steps[index]?.[at] ?? [])),
    );
    const absence = layout.demoted ? "goes through a hidden pointer" : "takes no room";
    const first = rows[0] ?? element("tr", {}, element("td", { colSpan: 2 }, absence));
    const number = tint(element("span", { className: "number" }, `#${index + 1}`), index);
    const type = element("code", {}, picture.arguments[index] ?? "");
    first.prepend(element("th", { scope: "row", rowSpan: Math.max(1, rows.length) }, number, type));
    const isMoved = other !== undefined && places(other.layout.args[index]?.parts ?? []) !== places(parts);
    if (isMoved)
      type.after(element("span", { className: "moved", title: "It differs on the other side" }, " ≠"));
    return element("tbody", {}, first, ...rows.slice(1));
  });
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), ...bodies);
}

function places(parts: Part[]): string {
  return JSON.stringify(parts.map((it) => [it.reg, it.stack?.offset, it.indirect]));
}

function drawPlace(part: Part): HTMLElement {
  const place = part.stack ? `stack+${part.stack.offset}` : part.reg;
  if (place !== undefined) {
    return element("td", { className: "place" }, element("code", {}, part.indirect ? `&${place}` : place));
  }
  return part.unknown === undefined
    ? element("td", { className: "place missing" }, "no location")
    : element("td", { className: "place unknown" }, `unknown: ${part.unknown}`);
}

function drawSteps(steps: Step[]): HTMLElement {
  const links = steps.flatMap((step) => [" › ", jump(step.location, "link", step.effect)]);
  return element("td", {}, ...links.slice(1));
}
