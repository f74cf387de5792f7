/** Checks a remark that the source lacks something: the source must lack it, and must have what the remark takes for granted. */
import { rounded } from "../../record/rounding.js";
import type { Claim } from "../claims/claims.js";
import { presuppositionsOf } from "../claims/remarks.js";
import { type Finding, LEAST_SUPPORT } from "../finding.js";
import { sigmoid } from "../logistic.js";
import type { SourceIndex } from "../source-index.js";
import type { Cited } from "./citations.js";
import { coverageOf } from "./passages.js";
import { type Checker, type Judgement, readClaim } from "./reading.js";

/**
 * A judge may say that a topic is mentioned when the topic can only be guessed. This penalty is subtracted from the
 * judge's log-odds, in proportion to the share of the topic's content words that the passage lacks.
 */
const MISSING_TOPIC_PENALTY = 4;

/** `judgement` is the judge's answer to whether the source mentions the remark's topic. */
export async function checkRemark(
  claim: Claim & { absent: string },
  judgement: Judgement,
  index: SourceIndex,
  { ask, room }: Checker,
): Promise<{ support: number; cited: Cited[]; findings: Finding[] }> {
  function chanceOf(text: string, { logOdds, passage }: Judgement): number {
    const penalty = MISSING_TOPIC_PENALTY * (1 - coverageOf(text, passage, index));
    return sigmoid(logOdds - penalty);
  }
  const presupposed = await Promise.all(
    presuppositionsOf(claim.absent).map(async ({ text, isClause }) => {
      const own = { ...claim, statement: text, absent: isClause ? undefined : text };
      return { text, support: chanceOf(text, await readClaim(own, index, ask, room)) };
    }),
  );
  const lacks = 1 - chanceOf(claim.absent, judgement);
  const against = lacks < LEAST_SUPPORT.unsupported ? judgement.cover.slice(0, 1) : [];
  const findings = presupposed
    .filter(({ support }) => support < LEAST_SUPPORT.unsupported)
    .map(({ text, support }) => {
      const start = claim.text.replaceAll("’", "'").indexOf(text);
      const span = start < 0 ? { start: 0, end: claim.text.length } : { start, end: start + text.length };
      return {
        ...span,
        risk: rounded(1 - support),
        reason: "The sentence takes this for granted, and the source does not say it.",
      };
    });
  return {
    support: Math.min(lacks, ...presupposed.map(({ support }) => support)),
    cited: against.map((unit) => ({ unit, score: 1 - lacks })),
    findings,
  };
}
