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
  conventions: Convention[];
}

/** What the user has chosen. The server fills in what is left out. */
export interface Choice {
  convention?: string;
  signature?: string;
  callingConv?: string;
  assume?: string[];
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
    machine?: Record<"triple" | "cpu" | "features" | "abi", string>;
    demoted?: boolean;
  };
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
  answer: Preview | Refusal;
}

export type PageMessage =
  { kind: "ready" } | { kind: "choose"; choice: Choice } | { kind: "reveal"; location: Location };

export type PanelMessage =
  /** The choice was made outside the page, and replaces the page's own. */
  { kind: "reset"; choice: Choice } | { kind: "show"; view: View };
