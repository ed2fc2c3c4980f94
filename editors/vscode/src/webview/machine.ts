// A list of machines, and fields for one that is not in it.

import { isSameMachine, type Machine, type NamedMachine } from "../protocol";
import { element, field, option, update } from "./dom";

const FIELDS = { triple: "Triple", cpu: "CPU", features: "Features", abi: "ABI" };
const OTHER = "other";

export class MachinePicker {
  private machines: NamedMachine[] = [];
  private shown?: Machine;
  private isTyping = false;
  private readonly list: HTMLSelectElement;
  private readonly inputs: [keyof Machine, HTMLInputElement][];
  /** The list and the fields stand on different rows. */
  readonly listField: HTMLElement;
  readonly fields: HTMLElement;

  /** `words` are further entries, by value. `pick` gets a machine or one of those values. */
  constructor(
    id: string,
    name: string,
    private readonly words: Record<string, string>,
    pick: (choice: Machine | string) => void,
  ) {
    this.list = element("select", { id });
    this.listField = field(name, this.list);
    const keys = Object.keys(FIELDS) as (keyof Machine)[];
    this.inputs = keys.map((key) => [
      key,
      element("input", { id: `${id}-${key}`, spellcheck: false, autocomplete: "off" }),
    ]);
    const fields = this.inputs.map(([key, input]) => field(FIELDS[key], input));
    this.fields = element(
      "div",
      { className: "fields", role: "group", ariaLabel: `${name}, by hand` },
      ...fields,
    );
    this.fields.onchange = () => {
      pick(Object.fromEntries(this.inputs.map(([key, input]) => [key, input.value.trim()])) as Machine);
    };
    this.list.onchange = () => {
      const { value } = this.list;
      this.isTyping = value === OTHER;
      this.fields.hidden = !this.isTyping;
      if (this.isTyping) this.fill();
      else pick(this.machines.find((it) => it.label === value)?.machine ?? value);
    };
  }

  /** `start` is what the fields begin with while a word is chosen. */
  show(machines: NamedMachine[], chosen: Machine | string, start?: Machine): void {
    this.machines = machines;
    const words = Object.entries(this.words).map(([value, label]) => option(value, label));
    const other = machines.length > 0 ? [option(OTHER, "Another machine…")] : [];
    update(this.list, [...words, ...machines.map((it) => option(it.label)), ...other]);
    const value =
      typeof chosen === "string" ? chosen : machines.find((it) => isSameMachine(it.machine, chosen))?.label;
    this.list.value = this.isTyping ? OTHER : (value ?? OTHER);
    this.listField.hidden = this.list.length === 0;
    this.fields.hidden = this.list.value !== OTHER;
    this.shown = typeof chosen === "string" ? start : chosen;
    if (!this.fields.contains(document.activeElement)) this.fill();
  }

  private fill(): void {
    for (const [key, input] of this.inputs) input.value = this.shown?.[key] ?? "";
  }
}
