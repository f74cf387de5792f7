import { visible } from "../../text/printable.js";
import { fixed } from "../tables/table.js";

export { count, percent } from "../tables/table.js";

const SCORE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, signDisplay: "exceptZero" });

export function probability(value: number): string {
  return value < 0.005 ? "<0.01" : value.toFixed(2);
}

export function score(value: number): string {
  return SCORE.format(value).replace("-", "−");
}

export function decimal(value: number): string {
  return fixed(value).replace("-", "−");
}

/** A candidate has no place in a text, so a few bytes of a character cannot be shown as one. */
export function candidate(text: string): string {
  return text.includes("\ufffd") ? "(part of a character)" : visible(text);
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
