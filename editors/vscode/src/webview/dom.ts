import type { Location, PageMessage } from "../protocol";

const host = acquireVsCodeApi();

export function send(message: PageMessage): void {
  host.postMessage(message);
}

/** Strings among the children become text nodes, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A button that jumps to `location`, or plain content if there is none. */
export function jump(
  location: Location | null,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  if (!location) return element("span", { className }, ...children);
  const onclick = () => {
    send({ kind: "reveal", location });
  };
  return element("button", { className, onclick, title: `Go to ${describe(location)}` }, ...children);
}

function describe({ uri, range }: Location): string {
  return `${decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1))}:${range.start.line + 1}`;
}

/** Gives an element its argument's colour. */
export function tint<T extends HTMLElement>(target: T, argument: number): T {
  // Steps of the golden angle keep neighbours far apart, however many there are.
  target.style.setProperty("--hue", String((210 + argument * 137.5) % 360));
  target.dataset.argument = String(argument);
  return target;
}

export function countBytes(bytes: number): string {
  return bytes === 1 ? "1 byte" : `${bytes} bytes`;
}
