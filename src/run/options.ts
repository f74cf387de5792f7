/** From a run's stored settings back to the options that give them. */
import { DEFAULT_JUDGE, type OpenOptions, resolveOptions } from "../analysis/options.js";
import { referenceTo } from "../checkpoints/hub.js";
import type { Settings } from "../record.js";
import { MODELS } from "../settings.js";

/** These follow from the models and the methods. */
const DERIVED = ["filler", "chat", "methodRevisions"];

/** The options that give these settings, as far as names can: the caller still compares revisions. */
export function optionsOf(settings: Settings): OpenOptions {
  const { model, lm, other, tokenizer, judge, dtype, ...rest } = settings;
  const analysis = Object.entries(rest).filter(([name]) => !DERIVED.includes(name));
  return {
    ...Object.fromEntries(analysis),
    model: referenceTo(model),
    lm: referenceTo(lm),
    other: other && referenceTo(other),
    tokenizer: tokenizer && referenceTo(tokenizer),
    judge: judge && referenceTo(judge),
    cite: judge && true,
    dtype: dtype === "fp32" || dtype === "tf32" ? undefined : dtype,
  };
}

/** Holds the hub's models at the commits that a run began with, since even a new model card is a new commit. */
export function pinnedTo(settings: Settings, options: OpenOptions): OpenOptions {
  const resolved = resolveOptions(options);
  for (const role of MODELS) {
    const identity = settings[role];
    // The default language model follows from the summarizer, so it is the one that the run has.
    const wanted = resolved[role] ?? { lm: identity?.name, judge: DEFAULT_JUDGE }[role as string];
    if (identity && identity.name === wanted) resolved[role] = referenceTo(identity);
  }
  return resolved;
}
