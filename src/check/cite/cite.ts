/** For each claim of a summary: its support, its citations and its words to check. The rest is listed as unchecked. */
import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import type { CitedSentence, Unchecked } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { type Claim, originOf, type PassedOver, partsOf } from "../claims/claims.js";
import type { Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { type Citations, type Finding, LEAST_SUPPORT, verdictOf } from "../finding.js";
import { chanceOf } from "../logistic.js";
import { SourceIndex } from "../source-index.js";
import { citationByJudge, citationsOf, type Cited } from "./citations.js";
import { corrected } from "./correction.js";
import { claimFeatures, wordFeatures, wordsOfClaim } from "./features.js";
import { type ROOM, passageText } from "./passages.js";
import { hasStrangeScript, isEnglish } from "./readable.js";
import { type Ask, coverageOf, readClaim, type Judgement } from "./reading.js";
import { spansOf } from "./spans.js";
import { CITE_WEIGHTS } from "./weights.js";

export interface Checker {
  /** It throws `Unreadable` for what does not fit the judge. */
  ask: Ask;
  room: typeof ROOM;
  weights: typeof CITE_WEIGHTS;
  signal: AbortSignal;
}

/** Its message is the reason. */
export class Unreadable extends Error {}

/** The judge that `WEIGHTS.claim` is fitted to. */
export const FITTED_JUDGE = "google/flan-t5-large";

/** With any other judge, a support is its own probability. */
export function weightsFor(judge: string): typeof CITE_WEIGHTS {
  if (judge.split("@")[0] === FITTED_JUDGE) return CITE_WEIGHTS;
  const none = Object.fromEntries(
    Object.keys(CITE_WEIGHTS.claim).map((name) => [name, 0]),
  ) as typeof CITE_WEIGHTS.claim;
  return { ...CITE_WEIGHTS, claim: { ...none, logOdds: -1 } };
}

/** Enough claims at a time to fill a GPU's batch, and few enough that memory does not grow with the summary. */
const CLAIMS_IN_FLIGHT = 64;
/** In characters. No sentence is longer, and no judge finds one wrong word in so many. */
const LONGEST_CLAIM = 1200;
/** The most support that a claim has with no evidence. */
const WITHOUT_EVIDENCE = 0.1;
/** With less than this share of a claim's content words, its matches may be chance, and the judge finds its evidence. */
const PARAPHRASE = 0.3;
/** A judge finds a topic mentioned where it can only be guessed. This comes off if the source has none of its words. */
const UNNAMED = 4;

export async function citeSummary(
  sources: SourceIndex["sources"],
  summary: string,
  checker: Checker,
): Promise<Citations> {
  const index = new SourceIndex(sources);
  for await (const _ of withEventLoopTurns(index.filling(), checker.signal)) void _;

  async function check(part: Claim | PassedOver): Promise<CitedSentence | Unchecked> {
    if ("reason" in part) return { ...quote(summary, part), kind: part.kind, reason: part.reason };
    try {
      return await citeClaim(summary, part, index, checker);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return { ...quote(summary, originOf(part)), kind: "unreadable", reason: error.message };
    }
  }
  const parts = await pMap(withEventLoopTurns(partsOf(summary), checker.signal), check, {
    concurrency: CLAIMS_IN_FLIGHT,
  });
  return {
    sentences: parts.filter((part) => "support" in part),
    unchecked: parts.filter((part) => "kind" in part).sort((a, b) => a.start - b.start),
  };
}

async function citeClaim(
  summary: string,
  claim: Claim,
  index: SourceIndex,
  checker: Checker,
): Promise<CitedSentence> {
  const { ask, weights } = checker;
  if (claim.statement.length > LONGEST_CLAIM)
    throw new Unreadable("It is too long to be checked as one sentence.");
  if (!(await isEnglish(claim.statement)))
    throw new Unreadable("It is not in English, which is all that the judge reads.");
  const reading = await readClaim(claim, index, ask, checker.room);
  const passage = passageText(reading.passage, index);
  if (!(await isEnglish(passage)))
    throw new Unreadable("The source is not in English, which is all that the judge reads.");
  if (hasStrangeScript(claim.statement, passage))
    throw new Unreadable("It has words in a script that the judge cannot read.");

  const place = quote(summary, withOpeningMarks(summary, originOf(claim)));
  if (claim.absent) return { ...place, ...aboutSource(claim.absent, reading, index) };

  let { support, findings } = scoreClaim(claim, reading, index, weights);
  let cited = citationsOf(claim, reading, index, weights.citation);
  const isParaphrase = cited.length === 0 || coverageOf(claim.statement, reading.cover, index) < PARAPHRASE;
  if (isParaphrase && support >= LEAST_SUPPORT.unsupported && hasContent(claim))
    cited = [await citationByJudge(claim, reading, index, ask)];
  if (cited.length === 0) support = Math.min(support, WITHOUT_EVIDENCE);
  if (support < LEAST_SUPPORT.unsupported)
    ({ findings, cited } = await corrected(claim, reading, { support, findings, cited }, index, ask));

  const found = {
    support: rounded(support),
    citations: withContext(cited, index),
    spans: findings.map(({ start, end, risk, reason, sourceSays }) => ({
      ...quote(summary, originOf(claim, { start, end })),
      risk,
      reason,
      ...(sourceSays && { instead: sourceSays }),
    })),
  };
  return { ...place, verdict: verdictOf(found), ...found };
}

/** What follows from a reading, with no more questions. The findings' offsets index the claim's own text. */
export function scoreClaim(
  claim: Claim,
  reading: Judgement,
  index: SourceIndex,
  weights: typeof CITE_WEIGHTS,
): { support: number; findings: Finding[] } {
  const words = wordsOfClaim(claim, reading, index);
  const doubt = chanceOf(claimFeatures(reading, words), weights.claim);
  const risks = wordFeatures(words).map((features) => doubt * chanceOf(features, weights.word));
  return { support: 1 - doubt, findings: spansOf(claim.text, words, risks) };
}

/** "Yes." and "It is." have none, so nothing can be evidence for them. */
function hasContent({ statement }: Claim): boolean {
  return keyPhrasesOf(statement).some(
    ({ start, end }) => !/^(?:yes|no|true|correct|right)$/i.test(statement.slice(start, end)),
  );
}

function aboutSource(
  topic: string,
  reading: Judgement,
  index: SourceIndex,
): Omit<CitedSentence, keyof Span | "text"> {
  const support =
    1 / (1 + Math.exp(reading.logOdds - UNNAMED * (1 - coverageOf(topic, reading.passage, index))));
  const against = support < LEAST_SUPPORT.unsupported ? reading.cover.slice(0, 1) : [];
  const citations = withContext(
    against.map((unit) => ({ unit, score: 1 - support })),
    index,
  );
  return { verdict: "about-source", support: rounded(support), citations, spans: [] };
}

/** Each citation, and after it the headings, header, question or answer that give it its meaning. */
function withContext(cited: Cited[], index: SourceIndex): CitedSentence["citations"] {
  const { units, sources } = index;
  const shown = new Set(cited.map(({ unit }) => unit));
  return cited.flatMap(({ unit, score }) => {
    const { headings, partner = unit, source } = units[unit];
    const context = [...headings, partner].filter((part) => !shown.has(part) && shown.add(part));
    const { id } = sources[source];
    return [unit, ...context].map((part) => ({
      ...(id !== undefined && { source: id }),
      ...index.quote(part),
      score: rounded(score),
      ...(part !== unit && { context: true as const }),
    }));
  });
}

/** So that `**Cost:** £2m` is not quoted from within its marks. */
function withOpeningMarks(summary: string, { start, end }: Span): Span {
  const [marks = ""] = /[*_]+$/.exec(summary.slice(Math.max(0, start - 3), start)) ?? [];
  return { start: summary.slice(start, end).includes(marks) ? start - marks.length : start, end };
}

function quote(text: string, { start, end }: Span): Span & { text: string } {
  return { start, end, text: text.slice(start, end) };
}

/** The same items, with a turn for the event loop every few milliseconds, and none after an abort. */
async function* withEventLoopTurns<Item>(items: Iterable<Item>, signal: AbortSignal): AsyncGenerator<Item> {
  let turn = performance.now();
  for (const item of items) {
    if (performance.now() - turn > 10) {
      await setImmediate();
      turn = performance.now();
    }
    signal.throwIfAborted();
    yield item;
  }
}
