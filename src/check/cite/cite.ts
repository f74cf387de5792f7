/**
 * Finds the support, the citations and the spans to check for each claim of a summary. Text that is not a claim, or
 * that the judge cannot read, is listed as unchecked.
 */
import pMap from "p-map";
import { inSlices, nextTurn } from "../../base/turns.js";
import type { CitedSentence, Unchecked } from "../../record/record.js";
import { quotesInto } from "../../text/source.js";
import { attachMarks, type Claim, originOf, type Part, partsOf, type SkippedSpan } from "../claims/claims.js";
import { type Citations, LEAST_SUPPORT } from "../finding.js";
import { SourceIndex } from "../source-index.js";
import { type Antecedent, needsQuestion, readInContext, withQuestion } from "./context.js";
import { verifyMarks } from "./marks.js";
import { passageText } from "./passages.js";
import { hasUnreadableScript, isEnglish } from "./readable.js";
import { askAbout, type Checker, type Judgement, readClaim } from "./reading.js";
import { citeClaim, quote } from "./verdict.js";
import { CITE_WEIGHTS } from "./weights.js";

/** Thrown when a claim cannot be checked. The message is reported as the reason. */
export class Unreadable extends Error {}

/** The judge model that `CITE_WEIGHTS.claim` was fitted to. */
export const FITTED_JUDGE = "google/flan-t5-large";

/** With any judge but `FITTED_JUDGE`, these weights make a claim's support the judge's own probability. */
export function weightsFor(judge: string): typeof CITE_WEIGHTS {
  if (judge.split("@")[0] === FITTED_JUDGE) return CITE_WEIGHTS;
  return { ...CITE_WEIGHTS, claim: { bias: 0, logOdds: -1, grafted: 0 } };
}

/** This many concurrent claims fill a GPU batch, and the limit keeps memory from growing with the summary. */
const CLAIMS_IN_FLIGHT = 64;
/**
 * A longer claim is not checked: real sentences are shorter, and a judge cannot find one wrong word in so much text.
 */
const MAX_CLAIM_CHARACTERS = 1200;

/** `question` is what the summary answers, if it is an answer. */
export async function citeSummary(
  sources: SourceIndex["sources"],
  summary: string,
  checker: Checker,
  question?: string,
): Promise<Citations> {
  const index = new SourceIndex(sources);
  for await (const _ of inSlices(index.indexUnits(), checker.signal)) void _;
  const parts: Part[] = [];
  for await (const part of inSlices(partsOf(summary, { sources: index.lookup, question }), checker.signal))
    parts.push(part);
  attachMarks(parts);

  async function checkClaim(own: Claim, previous?: Promise<CheckedClaim>): Promise<CheckedClaim> {
    // The search for a claim's evidence takes longer the longer the sources are.
    await nextTurn();
    try {
      const reply = question && !own.absent ? withQuestion(own, question) : undefined;
      const claim = reply && needsQuestion(own, !previous) ? reply : own;
      // The first sentence of an answer must hold both by itself and as a reply to the question.
      const judgement = await judge(claim, index, checker, previous || claim === reply ? undefined : reply);
      const { maxSupport, antecedent } = claim.absent
        ? { maxSupport: 1, antecedent: undefined }
        : await readInContext(claim, judgement, async () => (await previous)?.antecedent, index, checker);
      const sentence = await citeClaim(summary, claim, { ...judgement, maxSupport }, index, checker);
      if (claim.marks.length > 0)
        sentence.marks = await verifyMarks(summary, claim, sentence, index, checker);
      return {
        result: sentence,
        antecedent: sentence.support >= LEAST_SUPPORT.unsupported ? antecedent : undefined,
      };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return { result: { ...quote(summary, originOf(own)), kind: "unreadable", reason: error.message } };
    }
  }

  // The claims start in order, so the claim that one waits for has always started.
  let latest: Promise<CheckedClaim> | undefined;
  const check = async (part: Part): Promise<CitedSentence | Unchecked> =>
    "reason" in part
      ? checkSkipped(summary, part, index)
      : (await (latest = checkClaim(part, latest))).result;
  const results = await pMap(inSlices(parts, checker.signal), check, {
    concurrency: CLAIMS_IN_FLIGHT,
  });
  results.sort((a, b) => a.start - b.start);
  const [{ text, cleaned }] = sources;
  const inRecord = cleaned === undefined ? undefined : quotesInto(cleaned, text);
  return {
    sentences: results
      .filter((result) => "support" in result)
      .map((sentence) =>
        inRecord ? { ...sentence, citations: sentence.citations.map(inRecord) } : sentence,
      ),
    unchecked: results.filter((result) => "kind" in result),
  };
}

interface CheckedClaim {
  result: CitedSentence | Unchecked;
  antecedent?: Antecedent;
}

/** Code that a source has verbatim is supported. All other skipped text is only listed. */
function checkSkipped(
  summary: string,
  part: SkippedSpan,
  { lookup, sources }: SourceIndex,
): CitedSentence | Unchecked {
  const found = part.code === undefined ? undefined : lookup.find(part.code);
  if (!found) return { ...quote(summary, part), kind: part.kind, reason: part.reason };
  const { id, text } = sources[found.source];
  const citation = { ...(id !== undefined && { source: id }), ...quote(text, found), score: 1 };
  return { ...quote(summary, part), verdict: "supported", support: 1, citations: [citation], spans: [] };
}

/** Has the judge read the claim, and throws if it cannot. If `reply` is given, the lower of the two answers counts. */
async function judge(
  claim: Claim,
  index: SourceIndex,
  { ask, room }: Checker,
  reply?: Claim,
): Promise<Judgement> {
  if (claim.statement.length > MAX_CLAIM_CHARACTERS)
    throw new Unreadable("It is too long to be checked as one sentence.");
  if (!(await isEnglish(claim.statement)))
    throw new Unreadable("It is not in English, which is all that the judge reads.");
  const judgement = await readClaim(claim, index, ask, room);
  const passage = passageText(judgement.passage, index);
  if (!(await isEnglish(passage)))
    throw new Unreadable("The source is not in English, which is all that the judge reads.");
  if (hasUnreadableScript(claim.statement, passage))
    throw new Unreadable("It has words in a script that the judge cannot read.");
  if (!reply || judgement.logOdds < 0) return judgement;
  return {
    ...judgement,
    logOdds: Math.min(judgement.logOdds, await askAbout(reply, judgement.passage, index, ask)),
  };
}
