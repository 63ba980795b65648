// What the extension host and the settings or inspectors page say to each other. The host describes
// a section, and the page can only name the opaque id of something that the host has offered.

export interface Field {
  name: string;
  label: string;
  detail?: string;
  /** A number gives a number box, and text a text area. */
  value: string | number;
  /** Text in a box of one line. */
  isShort?: boolean;
  /** Text of one line that may be long, or empty. */
  isLine?: boolean;
}

export interface Bar {
  label: string;
  detail: string;
  /** For each series, its part of the full length, from 0 to 1. */
  shares: number[];
}

export interface Chart {
  type: "chart";
  label: string;
  layout: "rows" | "columns";
  series: string[];
  /** What the full length stands for. */
  scale?: string;
  bars: Bar[];
}

export type Values = Record<string, string>;

export interface Button<Act> {
  label: string;
  act: Act;
  look?: "primary" | "danger" | "link";
}

export interface Table<Act> {
  type: "table";
  label: string;
  columns: string[];
  rows: { cells: string[]; open?: Act; buttons: Button<Act>[] }[];
}

/** Values that are not saved anywhere. Each of its acts is given all of them; Enter is the first. */
export interface Question<Act> {
  type: "question";
  label: string;
  inputs: {
    name: string;
    label: string;
    value: string;
    isLong?: boolean;
    choices?: string[];
    browse?: Act;
  }[];
  buttons: Button<Act>[];
  isSearch?: boolean;
}

/** `Act` is a function in the host, and its id in the page. */
export type Block<Act> =
  | { type: "heading"; text: string }
  | { type: "text"; text: string }
  | { type: "verbatim" | "warning"; text: string }
  | { type: "buttons"; label: string; buttons: Button<Act>[] }
  | Chart
  | Table<Act>
  | Question<Act>
  | { type: "list"; items: string[] }
  | { type: "row"; label: string; detail?: string; buttons?: Button<Act>[] }
  | { type: "toggle"; label: string; detail: string; checked: boolean; act: Act }
  | { type: "choice"; label: string; options: { label: string; act: Act }[]; chosen: number }
  | { type: "form"; label: string; fields: Field[]; act: Act };

export interface Outcome {
  text: string;
  failed: boolean;
}

export type ToPage =
  | {
      type: "section";
      tabs: { label: string; act: string }[];
      title: string;
      /** Changes when the section comes to show something else. */
      scene: number;
      isWide: boolean;
      /** The number of the newest act that had ended when these blocks were read. */
      ended: number;
      /** Undefined until it has loaded. */
      blocks: Block<string>[] | undefined;
    }
  | { type: "outcome"; outcome: Outcome | undefined };

export type FromPage =
  { type: "ready" } | { type: "act"; id: string; values: Values; number: number };
