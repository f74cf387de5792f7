import { coded, SumscopeError } from "../errors.js";
import type { Decision } from "../record.js";
import { rounded } from "../rounding.js";
import type { Attribution, Attributions, Method, Subject } from "./method.js";
import { averageToSentences, rankRestBelow } from "./scores.js";

/** A residual is large when it is above both of these. */
const LARGE_RESIDUAL = { share: 0.05, nats: 0.05 };

type Complete = Attribution & { sentences: readonly number[] };

/** Runs a method, which may be the caller's own, checks what it gives, and fills in the sentences' scores. */
export async function attributeWith(method: Method, subject: Subject): Promise<Complete[]> {
  const { source, decisions, id } = subject;
  const context = `The method "${method.name}" failed on "${id}"`;
  function expect(values: unknown, length: number, what: string, valid: (value: unknown) => boolean): void {
    if (Array.isArray(values) && values.length === length && values.findIndex((value) => !valid(value)) < 0)
      return;
    const found = Array.isArray(values) && values.length !== length ? `, not ${values.length}` : "";
    throw new SumscopeError("INVALID_DOCUMENT", `${context}: it must give ${length} ${what}${found}.`);
  }

  let results: Attributions;
  try {
    results = await method.attribute(subject);
  } catch (error) {
    throw coded(error, "INVALID_DOCUMENT", context);
  }
  expect(results, decisions.length, "results, one for each decision", Boolean);
  return results.map((result) => {
    const found = (Array.isArray(result) ? { tokens: result } : result) as Attribution;
    expect(
      found.tokens,
      source.tokens.length,
      "finite scores, one for each source token",
      (x) => x === null || Number.isFinite(x),
    );
    const sentences = found.sentences ?? rankRestBelow(averageToSentences(source.sentences, found.tokens));
    expect(sentences, source.sentences.length, "finite scores, one for each sentence", Number.isFinite);
    return { ...found, sentences };
  });
}

/** Puts a method's result into a decision's record. */
export function store(
  decision: Decision,
  method: string,
  { tokens, sentences, completeness }: Complete,
): void {
  (decision.attribution ??= {})[method] = tokens.map((score) => (score === null ? null : rounded(score)));
  (decision.sentenceAttribution ??= {})[method] = sentences.map(rounded);
  if (!completeness) return;

  // With nothing to account for, any error is the whole of the sum.
  const { error, difference } = completeness;
  const residual = difference === 0 ? Number(error > 0) : error / Math.abs(difference);
  (decision.residual ??= {})[method] = rounded(residual);
  if (residual > LARGE_RESIDUAL.share && error > LARGE_RESIDUAL.nats)
    (decision.unconverged ??= []).push(method);
}
