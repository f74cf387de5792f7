const COUNT = new Intl.NumberFormat("en");
const SCORE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, signDisplay: "exceptZero" });

export function count(value: number, noun?: string): string {
  return noun ? `${COUNT.format(value)} ${noun}${value === 1 ? "" : "s"}` : COUNT.format(value);
}

export function percent(share: number | null): string {
  return share === null ? "–" : `${(100 * share).toFixed(1)}%`;
}

export function probability(value: number): string {
  return value < 0.005 ? "<0.01" : value.toFixed(2);
}

export function score(value: number): string {
  return SCORE.format(value).replace("-", "−");
}

export function decimal(value: number): string {
  return value.toFixed(2).replace("-", "−");
}

/** A candidate has no place in a text, so a few bytes of a character cannot be shown as one. */
export function candidate(text: string): string {
  return text.includes("\ufffd") ? "(part of a character)" : text.trim() || "␣";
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
