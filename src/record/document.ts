import type { SummaryRecord } from "./record.js";

/** An article to explain. Give either `text` or `sentences`, or to `cite`, `sources`. */
export interface Document {
  id?: string;
  text?: string;
  /** The text, already split. */
  sentences?: string[];
  /** Texts that are cited apart, as a retrieval pipeline has them. One with no id has its place, counted from 0. */
  sources?: { id?: string; text: string }[];
  /** The summary to explain or to check. Without one, `explain` has the model write its own. */
  summary?: string;
  /** Anything to carry through to the record, such as a domain, for `stats --by` and `export`. */
  fields?: SummaryRecord["fields"];
  /** @internal The record whose text this is, when it gets another summary. Its sentences and settings carry over. */
  earlier?: SummaryRecord;
}

/** Only a file that is no article reaches it. */
export const MAX_DOCUMENT_CHARACTERS = 1_000_000;

/** Only a damaged summary opens a line with so many marks of quotations and lists. */
export const DEEP_NESTING = /^(?:[ \t]{0,3}(?:>|[-+*] |\d{1,9}[.)] )){101}/m;

/** No script stacks so many accents on one letter, and normalizing them takes time by their square. */
export const MARK_FLOOD = /(?<!\p{M})\p{M}{1000}/u;

export const ABOVE_CHARACTER_LIMIT = `is above the limit of ${MAX_DOCUMENT_CHARACTERS.toLocaleString("en")} characters`;

/** Says why a document cannot be analysed, such as "is blank", or returns undefined if it is within the limits. */
export function limitProblemOf({
  text = "",
  sentences = [],
  sources = [],
  summary,
}: Document): string | undefined {
  const article = [text, ...sentences, ...sources.map((source) => source.text)];
  const all = [...article, summary ?? ""];
  if (all.reduce((sum, { length }) => sum + length, 0) > MAX_DOCUMENT_CHARACTERS)
    return ABOVE_CHARACTER_LIMIT;
  if (all.some((piece) => MARK_FLOOD.test(piece))) return "has 1,000 combining marks in a row";
  if (!article.some((piece) => /\S/.test(piece))) return "is blank";
  if (summary !== undefined && !/\S/.test(summary)) return "has a blank summary";
  return undefined;
}
