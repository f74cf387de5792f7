import { METHOD_OPTIONS } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { refuse } from "../errors.js";
import { type Dtype, REQUIRED_SETTINGS, type Settings } from "../record.js";
import type { Checkpoints } from "./checkpoints.js";
import { type AnalysisOptions, methodsOf } from "./options.js";

/** Every option that changes a number, with the defaults filled in. Refuses what these models cannot do. */
export function settingsOf(checkpoints: Checkpoints, dtype: Dtype, options: AnalysisOptions): Settings {
  const { summarizer, lm, other, tokenizer, judge } = checkpoints;
  const { search, shape, defaults } = summarizer;
  for (const name of ["maxSourceTokens", "maxLength", "minLength"] as const) {
    const value = options[name] ?? 0;
    if (value > shape.positions)
      refuse(`Option "${name}" is ${value}, but the model has ${shape.positions} positions.`);
  }
  const maxLength = options.maxLength ?? search.maxLength;
  if ((options.minLength ?? 0) > maxLength) {
    refuse(`Option "minLength" is ${options.minLength}, above the longest summary of ${maxLength} tokens.`);
  }
  if (options.decoderStart === "bare" && summarizer.bos === undefined) {
    refuse(`Option "decoderStart" is "bare", but ${summarizer.name} has no start token to read alone.`);
  }

  const methods = methodsOf(options);
  const revisions = methods.flatMap(({ name, revision }) => (revision ? [[name, revision] as const] : []));
  const asks = (pattern: RegExp): boolean => methods.some(({ name }) => pattern.test(name));
  const onlyDirect = methods.length === 1 && asks(/^direct-gradients$/) && !options.evaluate;
  const { decisions = options.target === undefined && !onlyDirect ? "ctx" : "all" } = options;
  const settings = {
    model: summarizer.identity,
    lm: lm.identity,
    other: other?.identity,
    tokenizer,
    judge: options.cite ? judge?.identity : undefined,
    filler: summarizer.tokenizer.textOf(summarizer.filler),
    dtype,
    beams: options.beams ?? search.beams,
    minLength: options.minLength ?? search.minLength,
    maxLength,
    maxSourceTokens: options.maxSourceTokens ?? defaults.maxSourceTokens,
    verbatim: options.verbatim ?? false,
    temperature: options.temperature ?? 0.5,
    decoderStart: options.decoderStart ?? "model",
    methods: methods.map(({ name }) => name),
    methodRevisions: revisions.length > 0 ? Object.fromEntries(revisions) : undefined,
    decisions: Array.isArray(decisions) ? [...new Set(decisions)].sort((a, b) => a - b) : decisions,
    target: options.target,
    sample: options.sample,
    sameDecisions: options.sameDecisions || undefined,
    foil: options.foil,
    ...methodSettings(methods, { steps: defaults.steps, ...options }),
    directSteps: asks(/^direct-gradients$/) ? (options.steps ?? 8) : undefined,
    mostSteps: asks(/integrated-gradients$|guided/) && !options.steps && shape.encoder ? 128 : undefined,
    evaluate: options.evaluate ?? false,
    fusion: options.fusion ?? false,
    prompt: options.prompt ?? defaults.prompt,
    chat: summarizer.chat || undefined,
  };
  // Plain data of its own, with no undefined fields: the same before and after it is stored.
  return JSON.parse(JSON.stringify(settings)) as Settings;
}

/** An option is stored only beside a method that reads it, so that a new one changes no earlier run's settings. */
function methodSettings(methods: Method[], options: AnalysisOptions): Record<string, number> {
  const names = (Object.keys(METHOD_OPTIONS) as (keyof typeof METHOD_OPTIONS)[]).filter(
    (name) => REQUIRED_SETTINGS.includes(name) || methods.some((method) => method.options?.[name]),
  );
  return Object.fromEntries(names.map((name) => [name, options[name] ?? METHOD_OPTIONS[name].default]));
}
