/** The paper's four tests: show or remove what a method ranks highest, and see how likely the token stays. */
import { masked, onlySentences, onlyTokens } from "../ablation/partial.js";
import { ranking, tokenRanking } from "../attribution/scores.js";
import type { Meter } from "../engine/meter.js";
import type { Scorer } from "../engine/scorer.js";
import type { Curves, Decision, Source } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { BUDGETS, type Test, TESTS } from "./budgets.js";
import { fillBudget } from "./fill.js";

export interface Evaluation {
  scorer: Scorer;
  source: Source;
  filler: number;
  /** The token between two shown tokens that are not neighbours. */
  gap: number;
  meter: Meter;
}

/** Evaluates the scores that a decision has from a method. Calls made together share the inputs that repeat. */
export async function fourWay(
  evaluation: Evaluation,
  index: number,
  decision: Decision,
  method: string,
): Promise<Curves> {
  const { scorer, source, filler, gap, meter } = evaluation;
  const sentenceScores = decision.sentenceAttribution![method];
  const sentences = ranking(sentenceScores);
  const tokens = tokenRanking(decision.attribution![method], sentenceScores, source.sentences);
  const inputs: Record<Test, (budget: number) => number[]> = {
    dispTok: (budget) => onlyTokens(source, fillBudget(tokens, budget), gap),
    rmTok: (budget) => masked(source, fillBudget(tokens, budget), filler),
    dispSent: (budget) => onlySentences(source, sentences.slice(0, budget)),
    rmSent: (budget) => onlySentences(source, sentences.slice(budget)),
  };

  const query = scorer.queries([index]);
  const nll = async (ids: number[]): Promise<number> => rounded(-(await scorer.ask(ids, query, meter))[0]);
  const curves = TESTS.map(async (test) => [
    test,
    await Promise.all(BUDGETS[test].map(inputs[test]).map(nll)),
  ]);
  return Object.fromEntries(await Promise.all(curves)) as Curves;
}
