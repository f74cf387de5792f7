/** Names and styles for the paper's modes and model configurations. */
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

/**
 * Returns the attributes that give an element its mode's colour, and an underline that shows the mode without
 * colour.
 */
export function modeAttributes(mode: Mode): { "data-mode": Mode; style: Record<string, string> } {
  return { "data-mode": mode, style: { "--mode": MODE_COLOURS[mode] } };
}

export function ModeBadge({ mode }: { mode: Mode }): JSX.Element {
  return (
    <span
      class="badge inked"
      title={`${MODE_GUIDE[mode].name}. ${MODE_GUIDE[mode].meaning}`}
      {...modeAttributes(mode)}
    >
      {mode}
    </span>
  );
}
