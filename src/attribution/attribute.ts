import { types } from "node:util";
import { toSumscopeError, SumscopeError } from "../base/errors.js";
import type { Decision } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import type { Attribution, Attributions, Method, DecisionScores, ScoreArray, Subject } from "./method.js";
import { averageToSentences, rankRestBelow, spreadToTokens } from "./scores.js";

type Completeness = NonNullable<Attribution["completeness"]>;

/** With nothing to account for, any error is the whole of the sum. */
const residualOf = ({ error, difference }: Completeness): number =>
  difference === 0 ? Number(error > 0) : error / Math.abs(difference);

/** Whether the scores' sum is off by more than 5%, and by more than 0.05 nats. */
export const isUnconverged = (completeness: Completeness): boolean =>
  residualOf(completeness) > 0.05 && completeness.error > 0.05;

type Complete = Attribution & { sentences: readonly number[] };

/** Runs a method, which may be the caller's own, checks what it gives, and fills in the scores that it leaves out. */
export async function attributeWith(method: Method, subject: Subject): Promise<Complete[]> {
  const { source, decisions, id } = subject;
  const context = `The method "${method.name}" failed on "${id}"`;
  function listOf<T>(
    given: ArrayLike<T> | undefined,
    length: number,
    what: string,
    valid: (list: T[]) => boolean,
  ): T[] {
    const values: unknown = types.isTypedArray(given) ? Array.from<T>(given) : given;
    const list = Array.isArray(values) ? (values as T[]) : undefined;
    if (list?.length === length && valid(list)) return list;
    const found = list && list.length !== length ? `, not ${list.length}` : "";
    throw new SumscopeError("METHOD_FAILED", `${context}: it must give ${length} ${what}${found}.`);
  }

  let results: Attributions;
  try {
    results = await method.attribute(subject);
  } catch (error) {
    throw toSumscopeError(error, "METHOD_FAILED", context);
  }
  return listOf(
    results,
    decisions.length,
    "results, one for each decision",
    (list) => list.findIndex((result) => !result) < 0,
  ).map((result) => {
    const found: DecisionScores =
      "length" in Object(result) ? { tokens: result as ScoreArray } : (result as DecisionScores);
    const sentences =
      found.sentences &&
      listOf(
        found.sentences,
        source.sentences.length,
        "finite scores, one for each sentence",
        (list) => areScores(list) && !list.includes(null!),
      );
    const tokens = listOf(
      found.tokens ?? (sentences && spreadToTokens(source.sentences, sentences)),
      source.tokens.length,
      "finite scores, one for each source token",
      areScores,
    );
    return {
      ...found,
      tokens,
      sentences: sentences ?? rankRestBelow(averageToSentences(source.sentences, tokens)),
    };
  });
}

function areScores(list: readonly (number | null)[]): boolean {
  for (let i = 0; i < list.length; i++) if (list[i] !== null && !Number.isFinite(list[i])) return false;
  return true;
}

/** A summary has tens of thousands. Changed in a copy, they stay unboxed, which they do not through `map`. */
function roundedScores(scores: readonly (number | null)[]): (number | null)[] {
  const copy = scores.slice();
  for (let i = 0; i < copy.length; i++) if (copy[i] !== null) copy[i] = rounded(copy[i]!);
  return copy;
}

/** Puts a method's result into a decision's record. */
export function store(
  decision: Decision,
  method: string,
  { tokens, sentences, completeness }: Complete,
): void {
  (decision.attribution ??= {})[method] = roundedScores(tokens);
  (decision.sentenceAttribution ??= {})[method] = sentences.map(rounded);
  if (!completeness) return;
  (decision.residual ??= {})[method] = rounded(residualOf(completeness));
  if (isUnconverged(completeness)) (decision.unconverged ??= []).push(method);
}
