/** What the server hands to the live page. Both sides import this file, so neither can drift. */
import type { Decision, Settings, SummaryRecord } from "../../record/record.js";
import type { Span } from "../../text/span.js";
import type { RunContents } from "./contents.js";
import type { Bundle } from "./markup.js";

export interface Start {
  settings: Settings;
  /** Those that may be asked for. */
  methods: string[];
  /** The id and the first words of each article on offer. */
  articles: { id: string; opening: string }[];
  /** The offline page's. With it at hand, saving needs no server. */
  bundle: Bundle;
}

export interface Article {
  id: string;
  text: string;
  summary?: string;
}

/** One record, as a report of it would hold it. */
export interface View {
  run: RunContents;
  packed: string;
  /** Only in the first view of a document. The page sends the record with each later question. */
  first?: {
    record: SummaryRecord;
    /** Whole, though the model may have read only a part of one, or none. */
    sentences: Span[];
  };
  /** Only if this question made the server probe the sentences. The page adds these to its record. */
  probes?: Pick<Decision, "sentences" | "hard">[];
}
