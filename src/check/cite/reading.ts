/**
 * The queries that `cite` sends to the judge about one claim. The answers are plain data, so the scorers can be fitted
 * without running the judge.
 */
import { kindsOf } from "../candidates.js";
import type { Claim } from "../claims/claims.js";
import { isFragment } from "../claims/remarks.js";
import type { Match, SourceIndex } from "../source-index.js";
import { stemOf, termsOf } from "../terms.js";
import { withSourceNumberSpelling } from "./figures.js";
import { coverOf, unitWithContext, passageAround, ROOM, passageText } from "./passages.js";

/** Returns the judge's log-odds that a passage supports a statement. */
export type Ask = (passage: string, statement: string) => Promise<number>;

export interface Judgement {
  /** The units of the passage that the judge scored highest. `logOdds` is that score. */
  passage: number[];
  logOdds: number;
  /** The passage's units that share words with the claim, best first. */
  matches: Match[];
  /** The few matching units that together contain most of the claim's words. */
  cover: number[];
}

const MAX_PASSAGES = 4;
/** A passage of another source is read if its best match has at least this share of the top BM25 score. */
const MIN_RIVAL_SCORE_SHARE = 0.5;
/**
 * If a passage has less than this share of a claim's content words, retrieval had little to go on, so another passage
 * is read.
 */
const MIN_PASSAGE_COVERAGE = 0.5;

/**
 * Asks the judge about one passage after another, until a passage supports the claim or no promising passage is left.
 */
export async function readClaim(claim: Claim, index: SourceIndex, ask: Ask, room = ROOM): Promise<Judgement> {
  const words = claim.absent ?? claim.statement;
  const allMatches = index.search(termsOf(words));
  const read = new Set<number>();
  let best: Judgement | undefined;

  for (let attempt = 0; attempt < MAX_PASSAGES; attempt++) {
    const unreadMatches = allMatches.filter(({ unit }) => !read.has(unit));
    const unread = index.units.findIndex((_, unit) => !read.has(unit));
    if (best) {
      const hasRival =
        unreadMatches.length > 0 && unreadMatches[0].bm25 >= MIN_RIVAL_SCORE_SHARE * allMatches[0].bm25;
      const hasLowCoverage = coverageOf(words, best.cover, index) < MIN_PASSAGE_COVERAGE;
      // The first passage of a long source already holds that source's best matches, so a rival must be in another
      // source.
      const isOtherSource =
        hasRival && index.units[unreadMatches[0].unit].source !== index.units[best.passage[0]].source;
      if (best.logOdds >= 0 || unread < 0 || !(isOtherSource || hasLowCoverage)) break;
    }
    const passage = passageAround(unreadMatches, words, index, unread, room);
    for (const unit of passage) read.add(unit);
    const logOdds = await ask(passageText(passage, index), questionOf(claim, passage, index));
    const matches = allMatches.filter(({ unit }) => passage.includes(unit));
    if (!best || logOdds > best.logOdds)
      best = { passage, logOdds, matches, cover: matches.length > 0 ? coverOf(matches, words, index) : [] };
  }
  return best!;
}

/** Returns the judge's log-odds for a claim, given only one unit and that unit's context. */
export function askAlone(claim: Claim, unit: number, index: SourceIndex, ask: Ask): Promise<number> {
  const passage = unitWithContext(unit, index);
  return ask(passageText(passage, index), questionOf(claim, passage, index));
}

/**
 * Returns the share of a text's content words that these units contain, or 0 for a text with no content words, such as
 * "Yes."
 */
export function coverageOf(text: string, units: number[], index: SourceIndex): number {
  const terms = termsOf(text);
  const kinds = kindsOf(text, terms);
  const content = terms.filter((_, i) => kinds[i]);
  const unitStems = new Set(units.flatMap((unit) => index.units[unit].terms.map(({ key }) => stemOf(key))));
  return content.filter(({ key }) => unitStems.has(stemOf(key))).length / Math.max(1, content.length);
}

/**
 * Returns the statement to put to the judge. A judge cannot say whether a bare topic such as "Asthma" is implied, so
 * the judge is asked whether the topic is mentioned.
 */
function questionOf({ statement, absent }: Claim, passage: number[], index: SourceIndex): string {
  const isTopic = /^[\p{L}'’-]+(?: [\p{L}'’-]+){0,3}\.?$/u.test(statement) && isFragment(statement);
  const topic = absent ?? (isTopic ? statement.replace(/\.$/, "") : undefined);
  if (topic) return `The text mentions ${topic}.`;
  return withSourceNumberSpelling(
    statement,
    passage.flatMap((unit) => index.units[unit].terms),
  );
}
