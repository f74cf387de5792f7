/** How the kinds of decision look in a terminal. Each has a mark, so that colour is never needed. */
import picocolors from "picocolors";
import type { Decision } from "../../record.js";
import { printable, visible } from "../../text/printable.js";

export interface Style {
  colour: boolean;
  /** Of a line, in columns. */
  width: number;
}

export const KINDS = {
  LM: { mark: ".", colour: "reset", meaning: "any language model would say it" },
  CTX: { mark: "=", colour: "blue", meaning: "read from the article" },
  "CTX-Hd": { mark: "#", colour: "cyan", meaning: "needs the article, and no one sentence is enough" },
  PT: { mark: "P", colour: "magenta", meaning: "known from pre-training" },
  FT: { mark: "F", colour: "yellow", meaning: "learnt from the training summaries" },
  OTHER: { mark: "?", colour: "gray", meaning: "between these" },
} as const;

export type Kind = keyof typeof KINDS;

export function kindOf({ mode, hard }: Decision): Kind {
  return hard ? "CTX-Hd" : mode;
}

export function paint(text: string, look: Kind | "bold" | "dim", { colour }: Style): string {
  return picocolors.createColors(colour)[look === "bold" || look === "dim" ? look : KINDS[look].colour](text);
}

export function heading(title: string, style: Style, key?: string): string {
  return paint(printable(title), "bold", style) + (key ? `  ${paint(`(${key})`, "dim", style)}` : "");
}

export function quoted(text: string): string {
  return `“${printable(visible(text))}”`;
}
