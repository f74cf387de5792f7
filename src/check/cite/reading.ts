/** All that `cite` asks the judge about one claim. The answers are plain data, so the scorers are fitted without it. */
import type { Claim } from "../claims/claims.js";
import { isFragment } from "../claims/remarks.js";
import { kindsOf } from "../candidates.js";
import type { Match, SourceIndex } from "../source-index.js";
import { stemOf, termsOf } from "../terms.js";
import { respelt } from "./figures.js";
import { coverOf, inContext, passageAround, ROOM, passageText } from "./passages.js";

/** The judge's log-odds that a passage supports a statement. */
export type Ask = (passage: string, statement: string) => Promise<number>;

export interface Judgement {
  /** The units of the passage that the judge found best, and its answer there. */
  passage: number[];
  logOdds: number;
  /** Those of the passage's units that share words with the claim, best first. */
  matches: Match[];
  /** The few of them that together have most of its words. */
  cover: number[];
}

const MOST_PASSAGES = 4;
/** Another passage is worth reading if it matches this well, against the best. */
const RIVAL = 0.5;
/** With less than this share of a claim's content words, a passage was chosen blind. */
const BLIND = 0.5;

/** Reads passage after passage, until one supports the claim or none is left that might. */
export async function readClaim(claim: Claim, index: SourceIndex, ask: Ask, room = ROOM): Promise<Judgement> {
  const words = claim.absent ?? claim.statement;
  const all = index.search(termsOf(words));
  const read = new Set<number>();
  let best: Judgement | undefined;

  for (let look = 0; look < MOST_PASSAGES; look++) {
    const fresh = all.filter(({ unit }) => !read.has(unit));
    const unread = index.units.findIndex((_, unit) => !read.has(unit));
    if (best) {
      const hasRival = fresh.length > 0 && fresh[0].bm25 >= RIVAL * all[0].bm25;
      const isBlind = coverageOf(words, best.cover, index) < BLIND;
      // A long source's first passage has taken its best matches, so only another source can rival it.
      const isOther = hasRival && index.units[fresh[0].unit].source !== index.units[best.passage[0]].source;
      if (best.logOdds >= 0 || unread < 0 || !(isOther || isBlind)) break;
    }
    const passage = passageAround(fresh, words, index, unread, room);
    for (const unit of passage) read.add(unit);
    const logOdds = await ask(passageText(passage, index), questionOf(claim, passage, index));
    const matches = all.filter(({ unit }) => passage.includes(unit));
    if (!best || logOdds > best.logOdds)
      best = { passage, logOdds, matches, cover: matches.length > 0 ? coverOf(matches, words, index) : [] };
  }
  return best!;
}

/** The judge's answer for a claim beside one unit, with only what that must not be read without. */
export function askAlone(claim: Claim, unit: number, index: SourceIndex, ask: Ask): Promise<number> {
  const passage = inContext(unit, index);
  return ask(passageText(passage, index), questionOf(claim, passage, index));
}

/** The share of a text's content words that these units have. It is 0 for a text with none, such as "Yes." */
export function coverageOf(text: string, units: number[], index: SourceIndex): number {
  const terms = termsOf(text);
  const kinds = kindsOf(text, terms);
  const content = terms.filter((_, i) => kinds[i]);
  const held = new Set(units.flatMap((unit) => index.units[unit].terms.map(({ key }) => stemOf(key))));
  return content.filter(({ key }) => held.has(stemOf(key))).length / Math.max(1, content.length);
}

/** A judge cannot say whether "Asthma" is implied, so it is asked whether that is mentioned. */
function questionOf({ statement, absent }: Claim, passage: number[], index: SourceIndex): string {
  const isTopic = /^[\p{L}'’-]+(?: [\p{L}'’-]+){0,3}\.?$/u.test(statement) && isFragment(statement);
  const topic = absent ?? (isTopic ? statement.replace(/\.$/, "") : undefined);
  if (topic) return `The text mentions ${topic}.`;
  return respelt(
    statement,
    passage.flatMap((unit) => index.units[unit].terms),
  );
}
