import { isDeepStrictEqual } from "node:util";
import type { Decision, Settings, Source, SummaryRecord } from "../../record.js";

/** What a stored record has found, as far as it holds for this source and summary under these settings. */
export function reusable(
  earlier: SummaryRecord,
  settings: Settings,
  source: Source,
  summary: number[],
): Decision[] | undefined {
  const { decisions } = earlier;
  const sameText = isDeepStrictEqual([earlier.source, decisions.map(({ id }) => id)], [source, summary]);
  const agree = (inputs: (settings: Settings) => unknown): boolean =>
    isDeepStrictEqual(inputs(earlier.settings), inputs(settings));
  if (!sameText || !agree(ablationInputs)) return undefined;

  const inBoth = settings.methods.filter((name) => earlier.settings.methods.includes(name));
  if (
    !agree((s) => [s.seed, s.foil, s.steps, s.topSentences, inBoth.map((name) => s.methodRevisions?.[name])])
  ) {
    const scores = [
      "foil",
      "attribution",
      "sentenceAttribution",
      "residual",
      "unconverged",
      "evaluation",
    ] as const;
    for (const decision of decisions) for (const field of scores) delete decision[field];
  }
  return decisions;
}

function ablationInputs({
  model,
  lm,
  other,
  tokenizer,
  dtype,
  temperature,
  decoderStart,
}: Settings): unknown {
  const revisions = [model, lm, other, tokenizer].map((identity) => identity?.revision);
  return [revisions, dtype === "tf32" ? "fp32" : dtype, temperature, decoderStart];
}
