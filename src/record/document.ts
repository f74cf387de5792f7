import type { SummaryRecord } from "./record.js";

/** An article to explain. Give either `text` or `sentences`. */
export interface Document {
  id?: string;
  text?: string;
  /** The text, already split. */
  sentences?: string[];
  /** The summary to explain. Without one, the model writes its own. */
  summary?: string;
  /** Anything to carry through to the record, such as a domain, for `stats --by` and `export`. */
  fields?: SummaryRecord["fields"];
  /** @internal The record whose text this is, when it gets another summary. Its sentences and settings carry over. */
  earlier?: SummaryRecord;
}

/** Only a file that is no article reaches it. */
export const MAX_DOCUMENT_CHARACTERS = 1_000_000;

/** No script stacks so many accents on one letter, and normalizing them takes time by their square. */
export const MARK_FLOOD = /(?<!\p{M})\p{M}{1000}/u;
