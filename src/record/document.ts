import type { SummaryRecord } from "./record.js";
import type { GivenSource, NamedText } from "./sources.js";

/** An article to explain. Give either `text` or `sentences`, or to `cite`, `sources`. */
export interface Document {
  id?: string;
  text?: string;
  /** The text, already split. */
  sentences?: string[];
  /** Texts that are cited apart, as a retrieval pipeline has them. One with no id has its place, counted from 0. */
  sources?: NamedText[];
  /** What the summary answers. Only `cite` reads it, as context and never as evidence. */
  question?: string;
  /** The summary to explain or to check. Without one, `explain` has the model write its own. */
  summary?: string;
  /** Anything to carry through to the record, such as a domain, for `stats --by` and `export`. */
  fields?: SummaryRecord["fields"];
  /** @internal The record whose text this is, when it gets another summary. Its sentences and settings carry over. */
  earlier?: SummaryRecord;
}

declare const wasRead: unique symbol;

/** A document that `readDocuments` gave. Only the file decides which fields it has, so `cite` checks them when it runs. */
export type ReadDocument = Document & { id: string; readonly [wasRead]: true };

/** What `cite` checks: a summary, and either one text or a list of sources. */
export type DocumentToCite = Pick<Document, "id" | "question" | "fields"> & { summary: string } & (
    { text: string } | { sentences: string[] } | { sources: readonly GivenSource[] }
  );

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
  sources,
  summary,
  question = "",
}: Document): string | undefined {
  if (sources?.length === 0)
    return "has an empty list of sources, so nothing could support its summary. Leave out such rows, or count them as failed";
  const article = [text, ...sentences, ...(sources ?? []).map((source) => source.text)];
  const all = [...article, ...(sources ?? []).map(({ title = "" }) => title), summary ?? "", question];
  if (all.reduce((sum, { length }) => sum + length, 0) > MAX_DOCUMENT_CHARACTERS)
    return ABOVE_CHARACTER_LIMIT;
  if (all.some((piece) => MARK_FLOOD.test(piece))) return "has 1,000 combining marks in a row";
  if (!article.some((piece) => /\S/.test(piece))) return "is blank";
  if (summary !== undefined && !/\S/.test(summary)) return "has a blank summary";
  return undefined;
}
