/** What the generator hands to the page. Both sides import this file, so neither can drift. */
import type { EvaluationTables } from "../../evaluation/tables.js";
import type { Settings } from "../../record.js";
import type { Statistics } from "../../studies/statistics.js";
import type { ReviewedSpan } from "../../support/review.js";
import type { Outline } from "./outline.js";

export interface Contents {
  /** One, or two to compare. */
  runs: RunContents[];
  /** The places, in the first run and the second, of the same summary of the same article. */
  twins: [number, number][];
  /** The same for one article, whatever its summaries. */
  sameArticles: [number, number][];
}

export interface RunContents {
  name: string;
  settings: Settings;
  /** What an unfinished run lacks, in words. */
  gaps?: string;
  statistics: Statistics;
  evaluation: EvaluationTables;
  riskiest: ReviewedSpan[];
  outlines: Outline[];
  /** The places in `outlines` of the documents whose evidence is embedded. */
  articles: number[];
}

export const CONTENTS_ELEMENT = "contents";

export function articleElement(run: number, document: number): string {
  return `article-${run}-${document}`;
}
