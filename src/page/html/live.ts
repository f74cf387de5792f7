/** The data that the server passes to the live page. Both import these types, so they cannot disagree. */
import type { Decision, Settings, SummaryRecord } from "../../record/record.js";
import type { Span } from "../../text/span.js";
import type { RunContents } from "./contents.js";
import type { Bundle } from "./markup.js";

/** The page sends `Start.setup` in this header, so that no result of other models can reach it unnoticed. */
export const SETUP_HEADER = "Sumscope-Setup";

export interface Start {
  settings: Settings;
  /** A digest of the settings, which include the models' revisions. */
  setup: string;
  /** The attribution methods that the page may request. */
  methods: string[];
  /** The id and the first words of each article that the server offers. */
  articles: { id: string; opening: string }[];
  /** Whether the server has articles that it withholds, because the page was opened without their key. */
  isLocked?: boolean;
  /** The offline report's script and styles, so that the live page can save a report without the server. */
  bundle: Bundle;
}

export interface Article {
  id: string;
  text: string;
  summary?: string;
  /** The words with which the model's own summary must begin. */
  prefix?: string;
}

/** One record, in the form in which a report holds it. */
export interface View {
  run: RunContents;
  packed: string;
  /** Present only in a document's first view. The page sends the record back with each later request. */
  first?: {
    record: SummaryRecord;
    /** The article's full sentences, even if the model read only part of a sentence or none of it. */
    sentences: Span[];
  };
  /**
   * Present only if this request made the server probe the sentences. The page adds the results to its
   * record.
   */
  probes?: Pick<Decision, "sentences" | "hard">[];
}
