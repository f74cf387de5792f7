/** Styles the modes for a terminal. Each mode also has a mark, so the output is readable without colour. */
import picocolors from "picocolors";
import type { Decision, Mode } from "../../record/record.js";
import type { Guessed } from "../../text/controls.js";
import { printable, visible } from "../../text/printable.js";
import { HARD, MODE_GUIDE, tokenName } from "../wording.js";

export interface Style {
  colour: boolean;
  /** The width of a line, in columns. */
  width: number;
}

const meaningOf = (mode: Mode): string => MODE_GUIDE[mode].name.toLowerCase();

export const LABELS = {
  LM: { mark: ".", colour: "reset", meaning: meaningOf("LM") },
  CTX: { mark: "=", colour: "blue", meaning: meaningOf("CTX") },
  "CTX-Hd": { mark: "#", colour: "cyan", meaning: `${meaningOf("CTX")}, and ${HARD}` },
  PT: { mark: "P", colour: "magenta", meaning: meaningOf("PT") },
  FT: { mark: "F", colour: "yellow", meaning: meaningOf("FT") },
  OTHER: { mark: "?", colour: "gray", meaning: meaningOf("OTHER") },
} as const;

export type ModeLabel = keyof typeof LABELS;

export function modeLabel({ mode, hard }: Decision): ModeLabel {
  return hard ? "CTX-Hd" : mode;
}

export function paint(text: string, look: ModeLabel | "bold" | "dim" | "red", { colour }: Style): string {
  const name = look === "bold" || look === "dim" || look === "red" ? look : LABELS[look].colour;
  return picocolors.createColors(colour)[name](text);
}

export function heading(title: string, style: Style, key?: string): string {
  return paint(printable(title), "bold", style) + (key ? `  ${paint(`(${key})`, "dim", style)}` : "");
}

export function quoted(text: string): string {
  return `“${printable(visible(text))}”`;
}

/** Formats a token that a model predicted, which may be a control token. */
export function formatPrediction(guess: Guessed): string {
  return tokenName(guess) === visible(guess.text) ? quoted(guess.text) : tokenName(guess);
}
