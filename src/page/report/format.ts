/** Formats numbers and part-of-speech tags for the page. */
import type { ScoreKind } from "../../record/record.js";
import { fixed } from "../../render/tables/table.js";
import { formatProbability, scoreLabel } from "../../render/wording.js";

export { formatCount, percent } from "../../render/tables/table.js";
export { cutFigure, formatProbability, tokenName } from "../../render/wording.js";

/** Formats a score or a rank without trailing zeros. */
export function score(kind: ScoreKind, value: number): string {
  return scoreLabel(kind, value).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");
}

/** Formats a token's probability given its best sentence alone, which is unknown without sentence probing. */
export function bestSentence(maxSentence: number | null): string {
  return `best sentence ${maxSentence === null ? "unknown" : formatProbability(maxSentence)}`;
}

export function decimal(value: number): string {
  return fixed(value).replace("-", "−");
}

const TAG_NAMES: Record<string, string | undefined> = {
  ADJ: "adjective",
  ADP: "preposition",
  ADV: "adverb",
  AUX: "auxiliary",
  CCONJ: "conjunction",
  DET: "determiner",
  INTJ: "interjection",
  NOUN: "noun",
  NUM: "number",
  PART: "particle",
  PRON: "pronoun",
  PROPN: "proper noun",
  PUNCT: "punctuation",
  SCONJ: "subordinator",
  SPACE: "blank",
  SYM: "symbol",
  VERB: "verb",
};

/** Returns the plain name of a Universal Dependencies tag. */
export function tagName(tag: string): string {
  return TAG_NAMES[tag] ?? "other";
}
