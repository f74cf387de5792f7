import { copiedDirectGradients, directGradients } from "../attribution/direct-gradients.js";
import type { Method } from "../attribution/method.js";
import { refuse } from "../base/errors.js";
import type { CheckpointMetadata } from "../checkpoints/checkpoint.js";
import {
  STORED_OPTIONS,
  type StoredOptions,
  isOptional,
  SETTINGS,
  type Settings,
} from "../options/settings.js";
import type { Dtype, ModelIdentity } from "../record/record.js";
import { resolveMethods, type OpenOptions } from "./options.js";
import { type Checkpoints, conventionsOf } from "./roles.js";

/** What to do with each document: options that are checked, and resolved against the models. */
export interface Plan {
  checkpoints: Checkpoints;
  settings: Settings;
  /** What the user gave, to be stored beside the settings. */
  options?: StoredOptions;
  methods: Method[];
}

/** Stored results that this version would compute differently. A run copies them, with the settings that made them. */
export interface Copied {
  /** The judge and the revision of an earlier check that made the citations. Version 0.2 stored no revision. */
  citations?: { judge: ModelIdentity; citing?: number };
  /** The steps of direct gradients whose path began at a masked source. */
  directSteps?: number;
}

/** A plan that is made without a language model names none in its settings, and is only for work that stores no record. */
export function planOf(
  checkpoints: Checkpoints,
  dtype: Dtype,
  options: OpenOptions,
  copied: Copied = {},
): Plan {
  const { summarizer, lm, other, tokenizer, judge } = checkpoints;
  const methods = resolveMethods(options).map((method) =>
    method === directGradients && copied.directSteps ? copiedDirectGradients : method,
  );
  const resolved = resolveSettings(summarizer, options, methods);
  requirePossible(summarizer, options, resolved);

  const revisions = methods.flatMap(({ name, revision }) => (revision ? [[name, revision] as const] : []));
  const settings: Partial<Settings> = {
    ...resolved,
    model: summarizer.identity,
    lm: lm?.identity,
    other: other?.identity,
    tokenizer,
    judge: options.cite ? (copied.citations?.judge ?? judge?.identity) : undefined,
    filler: summarizer.tokenizer.textOf(summarizer.filler),
    dtype,
    methods: methods.map(({ name }) => name),
    methodRevisions: revisions.length > 0 ? Object.fromEntries(revisions) : undefined,
    chat: summarizer.chat || undefined,
    conventions: conventionsOf(checkpoints, resolved),
    lmReading: lm?.lmReading,
    ...(copied.citations && { citing: copied.citations.citing }),
    ...(methods.includes(copiedDirectGradients) && {
      directSteps: copied.directSteps,
      directPath: undefined,
    }),
  };
  const chosen = Object.fromEntries(STORED_OPTIONS.map(([name]) => [name, options[name]]));
  // The round trip makes plain data with no undefined fields, which is the same before and after it is stored.
  const stored = JSON.parse(JSON.stringify({ settings, options: chosen })) as Pick<
    Plan,
    "settings" | "options"
  >;
  return { ...stored, checkpoints, methods };
}

/** Returns each setting as it was given, or else its default. */
export function resolveSettings(
  { shape, search, defaults }: CheckpointMetadata,
  given: OpenOptions,
  methods: Method[],
): Partial<Settings> {
  const circumstances = {
    given,
    methods: methods.map(({ name }) => name),
    summarizer: { kind: shape.kind, ...search, ...defaults },
  };
  const entries = SETTINGS.map(([name, entry]) => {
    // A method's setting is stored only if a method reads it, so that adding a setting changes no other run's records.
    const idle =
      entry.stages!.includes("method") &&
      isOptional(name) &&
      !methods.some(({ reads }) => reads?.includes(name));
    const own = given[name as keyof OpenOptions] as never;
    return [
      name,
      idle ? undefined : entry.resolve ? entry.resolve(own, circumstances) : (own ?? entry.default),
    ];
  });
  return Object.fromEntries(entries) as Partial<Settings>;
}

function requirePossible(
  { name, shape, bos }: CheckpointMetadata,
  options: OpenOptions,
  { maxLength }: Partial<Settings>,
): void {
  for (const option of ["maxSourceTokens", "maxLength", "minLength"] as const) {
    const value = options[option] ?? 0;
    if (value > shape.positions)
      refuse(`Option "${option}" is ${value}, but the model has ${shape.positions} positions.`);
  }
  if ((options.minLength ?? 0) > maxLength!)
    refuse(`Option "minLength" is ${options.minLength}, above the longest summary of ${maxLength} tokens.`);
  if (options.decoderStart === "bare" && bos === undefined)
    refuse(`Option "decoderStart" is "bare", but ${name} has no start token to read alone.`);
}
