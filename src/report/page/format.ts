import { fixed } from "../tables/table.js";

export { count, percent } from "../tables/table.js";
export { probability, tokenName } from "../wording.js";

const SCORE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, signDisplay: "exceptZero" });

export function score(value: number): string {
  return SCORE.format(value).replace("-", "−");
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

/** A Universal Dependencies tag in plain words. */
export function tagName(tag: string): string {
  return TAG_NAMES[tag] ?? "other";
}
