import { refuse } from "../errors.js";
import type { Dtype, Settings } from "../record.js";
import { type Checkpoints, maskOf } from "./models.js";
import { type AnalysisOptions, methodsOf } from "./options.js";

/** Every option that changes a number, with the defaults filled in. Refuses what these models cannot do. */
export function settingsOf(checkpoints: Checkpoints, dtype: Dtype, options: AnalysisOptions): Settings {
  const { summarizer, lm, other, tokenizer } = checkpoints;
  const { search, shape } = summarizer;
  for (const name of ["maxSourceTokens", "maxLength", "minLength"] as const) {
    const value = options[name] ?? 0;
    if (value > shape.positions)
      refuse(`Option "${name}" is ${value}, but the model has ${shape.positions} positions.`);
  }
  const maxLength = options.maxLength ?? search.maxLength;
  if ((options.minLength ?? 0) > maxLength) {
    refuse(`Option "minLength" is ${options.minLength}, above the longest summary of ${maxLength} tokens.`);
  }

  const methods = methodsOf(options);
  const revisions = methods.flatMap(({ name, revision }) => (revision ? [[name, revision] as const] : []));
  const { decisions = options.target === undefined ? "ctx" : "all" } = options;
  const settings: Settings = {
    model: summarizer.identity,
    lm: lm.identity,
    other: other?.identity,
    tokenizer,
    filler: maskOf(summarizer) === undefined ? "<pad>" : "<mask>",
    dtype,
    beams: options.beams ?? search.beams,
    minLength: options.minLength ?? search.minLength,
    maxLength,
    maxSourceTokens: options.maxSourceTokens ?? shape.positions,
    verbatim: options.verbatim ?? false,
    temperature: options.temperature ?? 0.5,
    decoderStart: options.decoderStart ?? "model",
    methods: methods.map(({ name }) => name),
    methodRevisions: revisions.length > 0 ? Object.fromEntries(revisions) : undefined,
    decisions: Array.isArray(decisions) ? [...new Set(decisions)].sort((a, b) => a - b) : decisions,
    target: options.target,
    sample: options.sample,
    seed: options.seed ?? 0,
    foil: options.foil,
    steps: options.steps ?? 16,
    topSentences: options.topSentences ?? 2,
    evaluate: options.evaluate ?? false,
    fusion: options.fusion ?? false,
  };
  // Plain data of its own, with no undefined fields: the same before and after it is stored.
  return JSON.parse(JSON.stringify(settings)) as Settings;
}
