import type { Location, PageMessage } from "../protocol";

/** Neighbours are far apart, and none is the red of an error or the yellow of a warning. */
const HUES = [210, 130, 275, 175, 240, 85, 305];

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
  target.style.setProperty("--hue", String(HUES[argument % HUES.length]));
  target.dataset.argument = String(argument);
  return target;
}

export function countBytes(bytes: number): string {
  return bytes === 1 ? "1 byte" : `${bytes} bytes`;
}

export function field(name: string, control: HTMLElement): HTMLElement {
  return element("div", { className: "field" }, element("label", { htmlFor: control.id }, name), control);
}

export function option(value: string, label = value): HTMLOptionElement {
  return element("option", { value }, label);
}

/** Leaves unchanged controls in place, so that they keep the focus and an open list stays open. */
export function update(parent: HTMLElement, children: HTMLElement[]): void {
  const isSame = (child: HTMLElement, index: number) => child.isEqualNode(parent.children.item(index));
  if (children.length !== parent.children.length || !children.every(isSame))
    parent.replaceChildren(...children);
}
