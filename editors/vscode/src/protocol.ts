// The server's custom requests (see docs/server.md), and the messages between the panel and its page.

export interface Position {
  line: number;
  character: number;
}

export interface Location {
  uri: string;
  range: { start: Position; end: Position };
}

export interface Convention {
  name: string;
  role: "arguments" | "results" | "variadic";
  location: Location | null;
  callingConvs: string[];
  callingConv: string;
  queries: { name: string; holds: boolean }[];
}

export interface Conventions {
  default: string | null;
  around: string | null;
  conventions: Convention[];
}

export type Machine = Record<"triple" | "cpu" | "features" | "abi", string>;

export interface NamedMachine {
  machine: Machine;
  label: string;
}

export interface Machines {
  root: string;
  current: NamedMachine | null;
  selected: boolean;
  machines: NamedMachine[];
  callingConvs: string[];
}

export interface Changes {
  verdict: "equal" | "unknown" | "different";
  lead: string | null;
  changes: { text: string; call: { [Key in keyof Call]: Call[Key] | null } | null }[];
}

/** What the user has chosen. The server fills in what is left out. */
export interface Call {
  convention?: string;
  signature?: string;
  callingConv?: string;
  assume?: string[];
  machine?: Machine;
  results?: boolean;
}

export interface Choice extends Call {
  /** What the same call is shown beside. */
  beside?: Machine | "HEAD";
}

export interface Cell {
  start: number;
  bytes: number;
  kind: "value" | "pointer" | "hole" | "burned" | "reserved";
  name: string;
  label: string;
  argument: number | null;
  overlap: boolean;
  location: Location | null;
}

export interface Row {
  name: string;
  start: number;
  bytes: number;
  cells: Cell[];
}

export interface Picture {
  registers: Row[];
  stack: Row[];
  arguments: string[];
}

export interface Part {
  type: string;
  reg?: string;
  stack?: { offset: number; size: number };
  unknown?: string;
  indirect?: boolean;
}

export interface Step {
  convention: string;
  effect: string;
  location: Location | null;
}

export interface Preview {
  convention: string;
  signature: string;
  examples: { title: string; signature: string }[];
  layout: {
    stack_size: number;
    assumed: string[];
    args: { parts: Part[] }[];
    notes: string[];
    calling_conv: string;
    demoted?: boolean;
  };
  results: boolean;
  machine: NamedMachine | null;
  picture: Picture;
  /** For each argument and each of its parts. */
  steps: Step[][][];
}

export interface Refusal {
  error: { message: string; range?: { start: number; end: number } };
}

/** Everything that the page shows. */
export interface View {
  choice: Choice;
  conventions: Convention[];
  machines?: Machines;
  answer: Preview | Refusal;
  beside?: Preview | Refusal;
}

export type PageMessage =
  { kind: "ready" } | { kind: "choose"; choice: Choice } | { kind: "reveal"; location: Location };

export type PanelMessage =
  /** The choice was made outside the page, and replaces the page's own. */
  | { kind: "reset"; choice: Choice }
  | { kind: "show"; view: View }
  | { kind: "changes"; changes: Changes | Refusal };

export function isSameMachine(left: Machine | undefined, right: Machine | undefined): boolean {
  return (["triple", "cpu", "features", "abi"] as const).every((key) => left?.[key] === right?.[key]);
}
