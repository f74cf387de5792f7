/** Gives a claim the context that a reader has: the question that it answers, or the sentence that it refers back to. */
import type { Claim, ClaimContext } from "../claims/claims.js";
import { isFragment, refersBack } from "../claims/grammar.js";
import { sigmoid } from "../logistic.js";
import type { SourceIndex } from "../source-index.js";
import { type Checker, type Judgement, readClaim } from "./reading.js";

/** What a supported claim leaves for the sentence after it. */
export interface Antecedent extends ClaimContext {
  /** The judge's probability for the text in `before`. */
  chance: number;
}

/** Only the end of a longer question is read. */
const MAX_QUESTION_CHARACTERS = 400;
/** The sentence before a claim refutes it if the judge's probability for the claim falls below this share of what it was. */
const REFUTING_SHARE = 0.5;
const YES_OR_NO =
  /^(?:yes|no|nope|yep|sure|certainly|of course|absolutely(?: not)?|correct|not really)\s*(?:[,.;:!–—-]|$)/i;

const chanceOf = ({ logOdds }: Judgement): number => sigmoid(logOdds);

export function withQuestion(claim: Claim, question: string): Claim {
  const text = question.replace(/\s+/g, " ").trim();
  const end =
    text.length > MAX_QUESTION_CHARACTERS ? text.slice(-MAX_QUESTION_CHARACTERS).replace(/^\S* /, "") : text;
  return {
    ...claim,
    context: { before: [/[.?!:]$/.test(end) ? end : `${end}?`], guidesSearch: true, evidence: [] },
  };
}

/** Whether a claim has no clear meaning without the question, like "No.", a bare name, or an opening "They do." */
export function needsQuestion({ statement, text }: Claim, isFirst: boolean): boolean {
  return (
    YES_OR_NO.test(text) || (statement === text && isFragment(text)) || (isFirst && refersBack(statement))
  );
}

/**
 * Returns the most support that a claim can have in its context, and what the claim leaves for the next sentence.
 * `judgement` is of the claim without the sentence before it, because a true sentence in front makes the judge overlook
 * an error. `previous` gives that sentence if it is supported, and is called only if the claim refers back.
 */
export async function readInContext(
  claim: Claim,
  judgement: Judgement,
  previous: () => Promise<Antecedent | undefined>,
  index: SourceIndex,
  { ask, room }: Checker,
): Promise<{ maxSupport: number; antecedent: Antecedent }> {
  const before = claim.context || !refersBack(claim.statement) ? undefined : await previous();
  if (before) {
    const inContext = { ...claim, context: before };
    const both = await readClaim(inContext, index, ask, room);
    // This is the chance of the claim given the sentence before it, so doubt about that one is not blamed on this one.
    const chance = chanceOf(both) / before.chance;
    const isRefuted = chance < REFUTING_SHARE * chanceOf(judgement);
    return { maxSupport: isRefuted ? chance : 1, antecedent: antecedentOf(inContext, both) };
  }
  // The fitted weights forgive a weak "no", because a loose paraphrase of one source often gets one. They were not
  // fitted to claims that join several sources.
  const joinsSources = new Set(judgement.cover.map((unit) => index.units[unit].source)).size > 1;
  return {
    maxSupport: joinsSources && judgement.logOdds < 0 ? chanceOf(judgement) : 1,
    antecedent: antecedentOf(claim, judgement),
  };
}

/** In a chain of sentences that refer back, the first names the subject. So it stays, beside the latest. */
function antecedentOf({ statement, context }: Claim, judgement: Judgement): Antecedent {
  const sentence = /[.?!:]["”’)]?$/.test(statement) ? statement : `${statement}.`;
  return {
    before: [...(context?.before.slice(0, 1) ?? []), sentence],
    evidence: [...(context?.evidence.slice(0, 1) ?? []), ...judgement.cover],
    guidesSearch: false,
    chance: chanceOf(judgement),
  };
}
