/** The data that the report writer passes to the page. Both import these types, so they cannot disagree. */
import type { ReviewedSpan } from "../../check/review/review.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import type { Settings } from "../../record/record.js";
import type { RunMethod } from "../../render/figures/palette.js";
import type { RunComparison, RunSeries } from "../../studies/compare.js";
import type { ModeStatistics } from "../../studies/modes.js";
import type { DocumentOutline } from "./outline.js";

export interface Contents {
  runs: RunContents[];
  /** For each article that all the runs have, its id in each. */
  matches?: string[][];
  /** Present if several runs have an article in common. Just two runs also have a `comparison`. */
  series?: RunSeries;
  comparison?: RunComparison;
  /** The URL fragment, including `#`, to use when the page is opened without a fragment. */
  opensAt?: string;
}

export interface RunContents {
  name: string;
  settings: Settings;
  methods: RunMethod[];
  /** A description of what an unfinished run is missing. */
  gaps?: string;
  statistics: ModeStatistics;
  evaluation: EvaluationTables;
  /** In a page that was saved from the live page: how many tokens the reader put to the four tests, one at a time. */
  testedTokens?: number;
  riskiest: ReviewedSpan[];
  outlines: DocumentOutline[];
  /** The indices in `outlines` of the embedded documents. */
  articles: number[];
}

export const CONTENTS_ELEMENT = "contents";

export function articleElement(run: number, document: number): string {
  return `article-${run}-${document}`;
}
