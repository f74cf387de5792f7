/** What the generator hands to the page. Both sides import this file, so neither can drift. */
import type { EvaluationTables } from "../../evaluation/tables.js";
import type { Settings } from "../../record/record.js";
import type { DocumentPair, RunComparison } from "../../studies/compare.js";
import type { ModeStatistics } from "../../studies/modes.js";
import type { ReviewedSpan } from "../../check/review/review.js";
import type { RunMethod } from "../../render/figures/palette.js";
import type { DocumentOutline } from "./outline.js";

export interface Contents {
  /** One, or two to compare. */
  runs: RunContents[];
  pairs: DocumentPair[];
  comparison?: RunComparison;
  /** The part of the address from `#`, for a page that is opened with none. */
  opensAt?: string;
}

export interface RunContents {
  name: string;
  settings: Settings;
  methods: RunMethod[];
  /** What an unfinished run lacks, in words. */
  gaps?: string;
  statistics: ModeStatistics;
  evaluation: EvaluationTables;
  riskiest: ReviewedSpan[];
  outlines: DocumentOutline[];
  /** The places in `outlines` of the documents that are embedded. */
  articles: number[];
}

export const CONTENTS_ELEMENT = "contents";

export function articleElement(run: number, document: number): string {
  return `article-${run}-${document}`;
}
