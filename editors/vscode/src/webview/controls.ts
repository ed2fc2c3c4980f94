// Where the user picks a machine and a call, and types a signature.

import type { Call, Choice, Convention, Preview, Refusal, View } from "../protocol";
import { element, field, option, send, update } from "./dom";
import { MachinePicker } from "./machine";

const ROLES = { arguments: "Arguments", variadic: "Variadic calls", results: "Results" };

export class Controls {
  private choice: Choice = {};
  private readonly convention = element("select", { id: "convention" });
  private readonly callingConv = element("select", { id: "calling-conv" });
  private readonly role = element(
    "select",
    { id: "role" },
    option("arguments", "Arguments"),
    option("results", "Results"),
  );
  private readonly machine = new MachinePicker("machine", "Machine", {}, (machine) => {
    if (typeof machine !== "string") this.choose({ machine, assume: undefined });
  });
  private readonly beside = new MachinePicker(
    "beside",
    "Compare with",
    { "": "Nothing", HEAD: "HEAD" },
    (beside) => {
      this.choose({ beside: typeof beside !== "string" || beside === "HEAD" ? beside : undefined });
    },
  );
  private readonly signature = element("input", {
    id: "signature",
    spellcheck: false,
    autocomplete: "off",
    placeholder: "i8 signext, double, ..., or a define line",
  });
  private readonly examples = element("div", { className: "examples" });
  private readonly problem = element("p", { className: "problem", role: "alert" });
  private readonly assumed = element("summary");
  private readonly queries = element("div", { className: "queries" });
  private readonly callingConvField = field("Calling convention", this.callingConv);
  private readonly assumptions = element("details", {}, this.assumed, this.queries);
  readonly root = element(
    "header",
    {},
    element("div", { className: "fields" }, this.machine.listField, this.beside.listField),
    this.machine.fields,
    this.beside.fields,
    element(
      "div",
      { className: "fields" },
      this.callingConvField,
      field("Role", this.role),
      field("Convention", this.convention),
    ),
    field("Signature", this.signature),
    this.examples,
    this.assumptions,
    this.problem,
  );

  constructor() {
    this.assumptions.hidden = true;
    this.convention.onchange = () => {
      const convention = this.convention.value || undefined;
      this.choose({ convention, callingConv: undefined, assume: undefined, results: undefined });
    };
    this.callingConv.onchange = () => {
      this.choose({ callingConv: this.callingConv.value });
    };
    this.role.onchange = () => {
      this.choose({ results: this.role.value === "results", convention: undefined });
    };
    this.signature.oninput = () => {
      const signature = this.signature.value;
      // A pasted line says which calling convention it has.
      const isLine =
        /^\s*(define|declare)\s/.test(signature) &&
        !/^\s*(define|declare)\s/.test(this.choice.signature ?? "");
      this.choose(isLine ? { signature, callingConv: undefined, convention: undefined } : { signature });
    };
  }

  reset(choice: Choice): void {
    this.choice = choice;
    this.signature.value = choice.signature ?? "";
  }

  /** Goes to a call, beside whatever is compared with. */
  showCall(call: Call): void {
    this.reset({ beside: this.choice.beside, ...call });
    this.choose({});
  }

  show({ choice, conventions, machines, answer }: View): void {
    const preview = "error" in answer ? undefined : answer;
    const listed = machines?.machines ?? [];
    const machine = this.choice.machine ?? (preview?.machine ?? machines?.current)?.machine;
    this.machine.show(listed, machine ?? "");
    this.beside.show(listed, this.choice.beside ?? "", machine);
    this.showConventions(conventions, preview);
    const chosen = conventions.find((it) => it.name === (this.choice.convention ?? preview?.convention));
    const own = this.choice.convention ? chosen?.callingConvs : undefined;
    const current = this.choice.callingConv ?? preview?.layout.calling_conv ?? "C";
    const ids = new Set([...(own ?? []), ...(machines?.callingConvs ?? []), current]);
    update(
      this.callingConv,
      [...ids].map((id) => option(id)),
    );
    this.callingConv.value = current;
    this.callingConvField.hidden = ids.size < 2;
    this.role.value = (this.choice.results ?? preview?.results) ? "results" : "arguments";
    // A machine answers the queries.
    if (preview) this.showQueries(listed.length > 0 ? [] : (chosen?.queries ?? []));
    this.showProblem("error" in answer ? answer.error : undefined, choice.signature ?? "");
    if (!preview) return;
    this.showExamples(preview.examples);
    if (this.choice.signature === undefined) this.signature.value = preview.signature;
  }

  private choose(change: Choice): void {
    this.choice = { ...this.choice, ...change };
    send({ kind: "choose", choice: this.choice });
  }

  private showConventions(conventions: Convention[], preview: Preview | undefined): void {
    const groups = Object.entries(ROLES).flatMap(([role, label]) => {
      const names = conventions.filter((it) => it.role === role).map((it) => it.name);
      return names.length > 0
        ? [element("optgroup", { label }, ...names.sort().map((it) => option(it)))]
        : [];
    });
    const picked = preview && !this.choice.convention ? ` (${preview.convention})` : "";
    update(this.convention, [option("", `Automatic${picked}`), ...groups]);
    this.convention.value = this.choice.convention ?? "";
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
