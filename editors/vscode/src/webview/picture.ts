// Registers and stack to scale: a byte is equally wide in every row.

import type { Cell, Picture, Row } from "../protocol";
import { countBytes, element, jump, tint } from "./dom";

const MEANINGS = {
  hole: "a hole, which nothing uses",
  burned: "marked as used, but carrying nothing",
  reserved: "set aside before the first argument",
};

export function drawPicture({ registers, stack }: Picture, stackSize: number): HTMLElement {
  const width = Math.max(1, ...[...registers, ...stack].map((row) => row.bytes));
  const picture = element("div", { className: "picture" });
  picture.style.setProperty("--bytes", String(width));
  if (registers.length > 0) picture.append(element("h2", {}, "Registers"), ...drawRows(registers, width));
  if (stack.length > 0) {
    picture.append(element("h2", {}, `Stack, ${countBytes(stackSize)}`), ...drawRows(stack, width));
  }
  return picture;
}

function drawRows(rows: Row[], width: number): HTMLElement[] {
  const lines = rows.flatMap((row, index) => {
    const previous = rows[index - 1];
    const isAfterGap = previous !== undefined && row.start > previous.start + previous.bytes;
    const gap = isAfterGap ? [line("⋮", "gap", [])] : [];
    return [
      ...gap,
      line(
        row.name,
        "row",
        row.cells.map((cell) => drawCell(cell, row, width)),
      ),
    ];
  });
  return [drawRuler(Math.max(...rows.map((row) => row.bytes)), width), ...lines];
}

function line(name: string, className: string, content: HTMLElement[]): HTMLElement {
  const bytes = element("div", { className: "bytes" }, ...content);
  return element("div", { className: `line ${className}` }, element("code", {}, name), bytes);
}

function drawRuler(bytes: number, width: number): HTMLElement {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(width / 8)));
  const ticks = Array.from({ length: Math.ceil(bytes / step) }, (_, index) =>
    scale(element("span", {}, String(index * step)), step, width),
  );
  return line("byte", "ruler", ticks);
}

function drawCell(cell: Cell, row: Row, width: number): HTMLElement {
  const isView = cell.name !== row.name && !cell.name.startsWith("stack+");
  const label = cell.kind === "hole" ? "hole" : cell.label;
  const captions = [label, ...(isView && cell.name ? [cell.name] : [])].map(caption);
  const drawn = jump(cell.location, `cell ${cell.kind}${cell.overlap ? " overlap" : ""}`, ...captions);
  drawn.title = [describe(cell, row), drawn.title].filter(Boolean).join("\n");
  drawn.ariaLabel = describe(cell, row);
  if (cell.argument !== null) tint(drawn, cell.argument);
  return scale(drawn, cell.bytes, width);
}

/** Word by word, so that a narrow cell drops whole words. */
function caption(text: string): HTMLElement {
  const words = text.split(" ").map((word) => element("span", {}, word));
  return element("span", { className: "caption" }, ...words);
}

function describe(cell: Cell, row: Row): string {
  const what = cell.kind === "value" || cell.kind === "pointer" ? cell.label : MEANINGS[cell.kind];
  const overlap = cell.overlap ? "; another argument has these bytes too" : "";
  return `${cell.name || row.name}, ${countBytes(cell.bytes)}: ${what}${overlap}`;
}

function scale(target: HTMLElement, bytes: number, width: number): HTMLElement {
  target.style.width = `${(100 * bytes) / width}%`;
  return target;
}
