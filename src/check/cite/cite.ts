/**
 * Finds the support, the citations and the spans to check for each claim of a summary. Text that is not a claim, or
 * that the judge cannot read, is listed as unchecked.
 */
import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import type { CitedSentence, Unchecked } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import type { Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { type Claim, originOf, type SkippedSpan, partsOf } from "../claims/claims.js";
import { type Citations, type Finding, LEAST_SUPPORT, verdictOf } from "../finding.js";
import { logisticProbability } from "../logistic.js";
import { SourceIndex } from "../source-index.js";
import { citationByJudge, citationsOf, type Cited } from "./citations.js";
import { tryCorrection } from "./correction.js";
import { claimFeatures, wordFeatures, wordsOfClaim } from "./features.js";
import { type ROOM, passageText } from "./passages.js";
import { hasUnreadableScript, isEnglish } from "./readable.js";
import { type Ask, coverageOf, readClaim, type Judgement } from "./reading.js";
import { spansOf } from "./spans.js";
import { CITE_WEIGHTS } from "./weights.js";

export interface Checker {
  /** The function that queries the judge. It throws `Unreadable` if the input is too long for the judge. */
  ask: Ask;
  room: typeof ROOM;
  weights: typeof CITE_WEIGHTS;
  signal: AbortSignal;
}

/** Thrown when a claim cannot be checked. The message is reported as the reason. */
export class Unreadable extends Error {}

/** The judge model that `CITE_WEIGHTS.claim` was fitted to. */
export const FITTED_JUDGE = "google/flan-t5-large";

/**
 * Returns the weights for a judge. With any judge but `FITTED_JUDGE`, a claim's support is the judge's own probability.
 */
export function weightsFor(judge: string): typeof CITE_WEIGHTS {
  if (judge.split("@")[0] === FITTED_JUDGE) return CITE_WEIGHTS;
  const zeroWeights = Object.fromEntries(
    Object.keys(CITE_WEIGHTS.claim).map((name) => [name, 0]),
  ) as typeof CITE_WEIGHTS.claim;
  return { ...CITE_WEIGHTS, claim: { ...zeroWeights, logOdds: -1 } };
}

/** This many concurrent claims fill a GPU batch, and the limit keeps memory from growing with the summary. */
const CLAIMS_IN_FLIGHT = 64;
/**
 * A longer claim is not checked: real sentences are shorter, and a judge cannot find one wrong word in so much text.
 */
const MAX_CLAIM_CHARACTERS = 1200;
/** A claim with no citation has its support capped at this value. */
const MAX_SUPPORT_WITHOUT_EVIDENCE = 0.1;
/**
 * If the matching units have less than this share of a claim's content words, they may match by chance, so the judge
 * chooses the citation instead.
 */
const PARAPHRASE_COVERAGE = 0.3;
/**
 * A judge may say that a topic is mentioned when the topic can only be guessed. This penalty is subtracted from the
 * judge's log-odds, in proportion to the share of the topic's content words that the passage lacks.
 */
const MISSING_TOPIC_PENALTY = 4;

export async function citeSummary(
  sources: SourceIndex["sources"],
  summary: string,
  checker: Checker,
): Promise<Citations> {
  const index = new SourceIndex(sources);
  for await (const _ of withEventLoopTurns(index.indexUnits(), checker.signal)) void _;

  async function check(part: Claim | SkippedSpan): Promise<CitedSentence | Unchecked> {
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
  if (claim.statement.length > MAX_CLAIM_CHARACTERS)
    throw new Unreadable("It is too long to be checked as one sentence.");
  if (!(await isEnglish(claim.statement)))
    throw new Unreadable("It is not in English, which is all that the judge reads.");
  const judgement = await readClaim(claim, index, ask, checker.room);
  const passage = passageText(judgement.passage, index);
  if (!(await isEnglish(passage)))
    throw new Unreadable("The source is not in English, which is all that the judge reads.");
  if (hasUnreadableScript(claim.statement, passage))
    throw new Unreadable("It has words in a script that the judge cannot read.");

  const place = quote(summary, withOpeningMarks(summary, originOf(claim)));
  if (claim.absent) return { ...place, ...checkAbsenceClaim(claim.absent, judgement, index) };

  let { support, findings } = scoreClaim(claim, judgement, index, weights);
  let cited = citationsOf(claim, judgement, index, weights.citation);
  const isParaphrase =
    cited.length === 0 || coverageOf(claim.statement, judgement.cover, index) < PARAPHRASE_COVERAGE;
  if (isParaphrase && support >= LEAST_SUPPORT.unsupported && hasContent(claim))
    cited = [await citationByJudge(claim, judgement, index, ask)];
  if (cited.length === 0) support = Math.min(support, MAX_SUPPORT_WITHOUT_EVIDENCE);
  if (support < LEAST_SUPPORT.unsupported)
    ({ findings, cited } = await tryCorrection(claim, judgement, { support, findings, cited }, index, ask));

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

/** Computes support and findings without querying the judge again. The findings' offsets index the claim's own text. */
export function scoreClaim(
  claim: Claim,
  judgement: Judgement,
  index: SourceIndex,
  weights: typeof CITE_WEIGHTS,
): { support: number; findings: Finding[] } {
  const words = wordsOfClaim(claim, judgement, index);
  const doubt = logisticProbability(claimFeatures(judgement, words), weights.claim);
  const risks = wordFeatures(words).map((features) => doubt * logisticProbability(features, weights.word));
  return { support: 1 - doubt, findings: spansOf(claim.text, words, risks) };
}

/**
 * Whether a claim has a content word. "Yes." and "It is." have no content words, so nothing can be evidence for them.
 */
function hasContent({ statement }: Claim): boolean {
  return keyPhrasesOf(statement).some(
    ({ start, end }) => !/^(?:yes|no|true|correct|right)$/i.test(statement.slice(start, end)),
  );
}

/** Checks a claim that the source does not mention `topic`. */
function checkAbsenceClaim(
  topic: string,
  judgement: Judgement,
  index: SourceIndex,
): Omit<CitedSentence, keyof Span | "text"> {
  const support =
    1 /
    (1 +
      Math.exp(
        judgement.logOdds - MISSING_TOPIC_PENALTY * (1 - coverageOf(topic, judgement.passage, index)),
      ));
  const against = support < LEAST_SUPPORT.unsupported ? judgement.cover.slice(0, 1) : [];
  const citations = withContext(
    against.map((unit) => ({ unit, score: 1 - support })),
    index,
  );
  return { verdict: "about-source", support: rounded(support), citations, spans: [] };
}

/** Returns each citation followed by its context: its headings, its table header, and its question or answer. */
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

/**
 * Widens a span to include its opening emphasis marks, so that a quote of `**Cost:** £2m` does not start inside them.
 */
function withOpeningMarks(summary: string, { start, end }: Span): Span {
  const [marks = ""] = /[*_]+$/.exec(summary.slice(Math.max(0, start - 3), start)) ?? [];
  return { start: summary.slice(start, end).includes(marks) ? start - marks.length : start, end };
}

function quote(text: string, { start, end }: Span): Span & { text: string } {
  return { start, end, text: text.slice(start, end) };
}

/** Yields the items, and lets the event loop run about every 10 ms. Throws once the signal is aborted. */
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
