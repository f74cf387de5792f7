/** The paper's modes and models in plain words. */
import type { JSX } from "preact";
import type { Decision, Mode } from "../../record/record.js";
import { MODE_COLOURS } from "../../render/figures/palette.js";
import { MODE_GUIDE } from "../../render/wording.js";

export { MODE_GUIDE };

export const MODE_ORDER = Object.keys(MODE_GUIDE) as Mode[];

export const CONFIGURATIONS: [key: keyof Decision["top"], name: string, reads: string][] = [
  ["lm", "Language model", "no article, LM∅"],
  ["empty", "Summarizer", "no article, S∅"],
  ["other", "Other summarizer", "no article, S∅X"],
  ["full", "Summarizer", "with article, S_full"],
];

/** Gives an element its mode's colour, and the underline that says the same without colour. */
export function inMode(mode: Mode): { "data-mode": Mode; style: Record<string, string> } {
  return { "data-mode": mode, style: { "--mode": MODE_COLOURS[mode] } };
}

export function ModeBadge({ mode }: { mode: Mode }): JSX.Element {
  return (
    <span
      class="badge inked"
      title={`${MODE_GUIDE[mode].name}. ${MODE_GUIDE[mode].meaning}`}
      {...inMode(mode)}
    >
      {mode}
    </span>
  );
}
