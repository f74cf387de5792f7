/** The paper's modes and models in plain words. */
import type { JSX } from "preact";
import type { Decision, Mode } from "../../record.js";
import { MODE_COLOURS } from "../figures/palette.js";

export const MODE_GUIDE: Record<Mode, { name: string; meaning: string }> = {
  CTX: {
    name: "From the article",
    meaning: "The token needs the article: without it, the models predict something else.",
  },
  LM: {
    name: "From the language",
    meaning: "The token follows from the summary so far: both models predict it without the article.",
  },
  PT: {
    name: "From pre-training",
    meaning: "Without the article, only the language model predicts it, so it may be remembered text.",
  },
  FT: {
    name: "From fine-tuning",
    meaning: "Without the article, only the summarizer predicts it: a habit of its training summaries.",
  },
  OTHER: {
    name: "In between",
    meaning: "The token lies between the regions, so no single origin stands out.",
  },
};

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
