/**
 * The queries that `cite` sends to the judge about one claim. The answers are plain data, so the scorers can be fitted
 * without running the judge.
 */
import type { Claim } from "../claims/claims.js";
import { isFragment } from "../claims/grammar.js";
import type { Match, SourceIndex } from "../source-index.js";
import { termsOf, withUsualNumbers } from "../terms.js";
import { withSourceNumberSpelling } from "./figures.js";
import { coverageOf, coverOf, unitWithContext, passageAround, ROOM, passageText } from "./passages.js";
import type { CITE_WEIGHTS } from "./weights.js";

/** Returns the judge's log-odds that a passage supports a statement. */
export type Ask = (passage: string, statement: string) => Promise<number>;

export interface Checker {
  /** The function that queries the judge. It throws `Unreadable` if the input is too long for the judge. */
  ask: Ask;
  room: typeof ROOM;
  weights: typeof CITE_WEIGHTS;
  signal: AbortSignal;
}

export interface Judgement {
  /** The units of the passage that the judge scored highest. `logOdds` is that score. */
  passage: number[];
  logOdds: number;
  /** The passage's units that share words with the claim, best first. */
  matches: Match[];
  /** The few matching units that together contain most of the claim's words. */
  cover: number[];
  /** The most support that the claim's context allows. */
  maxSupport?: number;
}

const MAX_PASSAGES = 4;
/**
 * If a passage has less than this share of a claim's content words, retrieval had little to go on, so another passage
 * is read.
 */
const MIN_PASSAGE_COVERAGE = 0.5;

/**
 * Asks the judge about one passage after another, until a passage supports the claim or no promising passage is left.
 */
export async function readClaim(claim: Claim, index: SourceIndex, ask: Ask, room = ROOM): Promise<Judgement> {
  const query = queryOf(claim);
  const allMatches = index.search(termsOf(query));
  const read = new Set<number>();
  let best: Judgement | undefined;

  for (let attempt = 0; attempt < MAX_PASSAGES; attempt++) {
    const fallback = index.units.findIndex((_, unit) => !read.has(unit));
    // The first passage has the best matches of every source. A later one would leave out what speaks against the claim.
    if (
      best &&
      (best.logOdds >= 0 || fallback < 0 || coverageOf(query, best.cover, index) >= MIN_PASSAGE_COVERAGE)
    )
      break;
    const unread = allMatches.filter(({ unit }) => !read.has(unit));
    const passage = passageAround(
      unread,
      { query, fallback, required: claim.context?.evidence },
      index,
      room,
    );
    for (const unit of passage) read.add(unit);
    const logOdds = await askAbout(claim, passage, index, ask);
    const matches = allMatches.filter(({ unit }) => passage.includes(unit));
    if (!best || logOdds > best.logOdds)
      best = { passage, logOdds, matches, cover: matches.length > 0 ? coverOf(matches, query, index) : [] };
  }
  return best!;
}

/** Returns the words by which a claim's evidence is found. */
export function queryOf({ statement, absent, context }: Claim): string {
  return absent ?? [...(context?.guidesSearch ? context.before : []), statement].join(" ");
}

/** Returns the judge's log-odds for a claim, with its context in front of it, given these units. */
export function askAbout(claim: Claim, passage: number[], index: SourceIndex, ask: Ask): Promise<number> {
  return ask(passageText(passage, index), questionOf(claim, passage, index));
}

/** Returns the judge's log-odds for a claim, given only one of the sources. */
export async function judgeInSource(
  claim: Claim,
  source: number,
  index: SourceIndex,
  ask: Ask,
  room = ROOM,
): Promise<number> {
  const [query, fallback] = [queryOf(claim), index.units.findIndex((unit) => unit.source === source)];
  if (fallback < 0) return -Infinity;
  return askAbout(
    claim,
    passageAround(index.search(termsOf(query)), { query, fallback, source }, index, room),
    index,
    ask,
  );
}

/** Returns the judge's log-odds for a claim, given only one unit and that unit's context. */
export function askAlone(claim: Claim, unit: number, index: SourceIndex, ask: Ask): Promise<number> {
  return askAbout(claim, unitWithContext(unit, index), index, ask);
}

/**
 * Returns the statement to put to the judge. A judge cannot say whether a bare topic such as "Asthma" is implied, so
 * the judge is asked whether the topic is mentioned.
 */
function questionOf({ statement, absent, context }: Claim, passage: number[], index: SourceIndex): string {
  const isTopic =
    !context && /^[\p{L}'’-]+(?: [\p{L}'’-]+){0,3}\.?$/u.test(statement) && isFragment(statement);
  const topic = absent ?? (isTopic ? statement.replace(/\.$/, "") : undefined);
  if (topic) return `The text mentions ${topic}.`;
  return withSourceNumberSpelling(
    withUsualNumbers([...(context?.before ?? []), statement].join(" ")),
    passage.flatMap((unit) => index.units[unit].terms),
  );
}
