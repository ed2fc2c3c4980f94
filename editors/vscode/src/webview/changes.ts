// The verdict on the working copy against HEAD, with a call for each change.

import type { Call, Changes, Refusal } from "../protocol";
import { element } from "./dom";

const VERDICTS = {
  equal: "The ABI is the same as in HEAD.",
  unknown: "It is unknown whether the ABI differs from HEAD's.",
  different: "The ABI differs from HEAD's.",
};

export function drawChanges(answer: Changes | Refusal, show: (call: Call) => void): HTMLElement[] {
  if ("error" in answer) return [element("p", { className: "problem" }, answer.error.message)];
  const items = answer.changes.map(({ text, call }) => {
    const onclick = () => {
      show(Object.fromEntries(Object.entries(call ?? {}).filter(([, value]) => value !== null)));
    };
    return element("li", {}, call ? element("button", { className: "link", onclick }, text) : text);
  });
  const verdict = element("strong", { className: answer.verdict }, VERDICTS[answer.verdict]);
  return [element("p", {}, verdict, ` ${answer.lead ?? ""}`), element("ul", {}, ...items)];
}
