// Where the user picks a convention, types a signature and answers subtarget queries.

import type { Choice, Convention, Preview, Refusal, View } from "../protocol";
import { element, send } from "./dom";

const ROLES = { arguments: "Arguments", variadic: "Variadic calls", results: "Results" };

export class Controls {
  private choice: Choice = {};
  private readonly convention = element("select", { id: "convention" });
  private readonly callingConv = element("select", { id: "calling-conv" });
  private readonly signature = element("input", {
    id: "signature",
    spellcheck: false,
    autocomplete: "off",
    placeholder: "i8 signext, double, ..., <4 x float>",
  });
  private readonly examples = element("div", { className: "examples" });
  private readonly problem = element("p", { className: "problem", role: "alert" });
  private readonly assumed = element("summary");
  private readonly queries = element("div", { className: "queries" });
  private readonly callingConvField = field("CallingConv", this.callingConv);
  private readonly assumptions = element("details", {}, this.assumed, this.queries);
  readonly root = element(
    "header",
    {},
    element("div", { className: "fields" }, field("Convention", this.convention), this.callingConvField),
    field("Signature", this.signature),
    this.examples,
    this.assumptions,
    this.problem,
  );

  constructor() {
    this.convention.onchange = () => {
      this.choose({ convention: this.convention.value, callingConv: undefined, assume: undefined });
    };
    this.callingConv.onchange = () => {
      this.choose({ callingConv: this.callingConv.value });
    };
    this.signature.oninput = () => {
      this.choose({ signature: this.signature.value });
    };
  }

  reset(choice: Choice): void {
    this.choice = choice;
    this.signature.value = choice.signature ?? "";
  }

  show({ choice, conventions, answer }: View): void {
    this.choice.convention ??= choice.convention;
    const chosen = conventions.find((it) => it.name === this.choice.convention);
    this.showConventions(conventions, chosen);
    this.showQueries(chosen?.queries ?? []);
    if ("error" in answer) {
      this.showProblem(answer.error, choice.signature ?? "");
    } else {
      this.showProblem(undefined, "");
      this.showExamples(answer.examples);
      if (this.choice.signature === undefined) this.signature.value = answer.signature;
    }
  }

  private choose(change: Choice): void {
    this.choice = { ...this.choice, ...change };
    send({ kind: "choose", choice: this.choice });
  }

  private showConventions(conventions: Convention[], chosen: Convention | undefined): void {
    const groups = Object.entries(ROLES).flatMap(([role, label]) => {
      const names = conventions.filter((it) => it.role === role).map((it) => it.name);
      return names.length > 0 ? [element("optgroup", { label }, ...names.sort().map(option))] : [];
    });
    update(this.convention, groups);
    this.convention.value = chosen?.name ?? "";
    update(this.callingConv, chosen?.callingConvs.map(option) ?? []);
    this.callingConv.value = this.choice.callingConv ?? chosen?.callingConv ?? "";
    this.callingConvField.hidden = this.callingConv.length < 2;
  }

  private showQueries(queries: Convention["queries"]): void {
    const answers = queries.map(({ name, holds }) => {
      const assume = this.choice.assume ?? [];
      return { name, holds: assume.includes(name) || (holds && !assume.includes(`!${name}`)) };
    });
    answers.sort((left, right) => left.name.localeCompare(right.name));
    const boxes = answers.map(({ name }) => this.toggle(name));
    update(this.queries, boxes);
    this.queries.querySelectorAll("input").forEach((box, index) => {
      box.checked = answers[index]?.holds ?? false;
    });
    const held = answers.filter((it) => it.holds).length;
    this.assumed.textContent = `Assumptions: ${held} of ${answers.length} hold`;
    this.assumptions.hidden = answers.length === 0;
  }

  private toggle(query: string): HTMLElement {
    const box = element("input", { type: "checkbox" });
    box.onchange = () => {
      const others = this.choice.assume?.filter((it) => it !== query && it !== `!${query}`) ?? [];
      this.choose({ assume: [...others, box.checked ? query : `!${query}`] });
    };
    return element("label", {}, box, element("code", {}, query));
  }

  private showExamples(examples: Preview["examples"]): void {
    const buttons = examples.map(({ title, signature }) => {
      const onclick = () => {
        this.signature.value = signature;
        this.choose({ signature });
      };
      return element("button", { className: "link", title: signature, onclick }, title);
    });
    update(this.examples, buttons);
  }

  private showProblem(error: Refusal["error"] | undefined, signature: string): void {
    this.signature.ariaInvalid = String(error?.range !== undefined);
    this.problem.hidden = !error;
    this.problem.textContent = error?.message ?? "";
    if (!error?.range) return;
    const { start, end } = error.range;
    const fault = element("mark", {}, signature.slice(start, end) || " ");
    this.problem.append(element("code", {}, signature.slice(0, start), fault, signature.slice(end)));
  }
}

function field(name: string, control: HTMLElement): HTMLElement {
  return element("div", { className: "field" }, element("label", { htmlFor: control.id }, name), control);
}

function option(value: string): HTMLOptionElement {
  return element("option", { value }, value);
}

/** Leaves unchanged controls in place, so that they keep the focus and an open list stays open. */
function update(parent: HTMLElement, children: HTMLElement[]): void {
  const isSame = (child: HTMLElement, index: number) => child.isEqualNode(parent.children.item(index));
  if (children.length !== parent.children.length || !children.every(isSame))
    parent.replaceChildren(...children);
}
