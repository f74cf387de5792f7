/** A record's settings, which are resolved values, and beside them the options that the user chose. */
import { z } from "zod";
import { OPTION_DEFINITIONS, type Group, type OptionDefinition, OPTIONS, type Stage } from "./table.js";
import type { OptionRules } from "./validate.js";
import type { modelIdentity } from "./values.js";

type OptionTable = typeof OPTIONS;

/** The options of these groups, as a user gives them. */
export type OptionsIn<In extends Group> = {
  -readonly [
    Name in keyof OptionTable as OptionTable[Name] extends { group: In } ? Name : never
  ]?: OptionTable[Name] extends {
    given: z.ZodType<infer Given>;
  }
    ? Given
    : never;
};

export function rulesIn<In extends Group>(...groups: In[]): OptionRules<OptionsIn<In>> {
  const own = OPTION_DEFINITIONS.filter(([, { group }]) => groups.some((one) => one === group));
  return Object.fromEntries(own.map(([name, { given }]) => [name, given])) as OptionRules<OptionsIn<In>>;
}

type SettingsShape = {
  -readonly [
    Name in keyof OptionTable as OptionTable[Name] extends { stages: unknown } ? Name : never
  ]: OptionTable[Name]["stored"];
};

export type Settings = z.infer<z.ZodObject<SettingsShape>>;
export type ModelIdentity = z.infer<typeof modelIdentity>;
export type StoredOptions = Omit<
  OptionsIn<Group>,
  "methods" | "preset" | "citeOnly" | "device" | "threads" | "batchSize" | "memory"
>;

/**
 * The order in which a record stores its settings and options. It is part of the stored format, because a run knows its
 * input records by digests that follow this order. So never reorder it, and add a new name at the end.
 */
// prettier-ignore
const STORED_ORDER = [
  "model", "lm", "other", "tokenizer", "judge", "base", "filler", "dtype", "beams", "minLength", "maxLength",
  "maxSourceTokens", "verbatim", "temperature", "decoderStart", "methods", "methodRevisions", "decisions", "target",
  "sample", "sameDecisions", "seed", "foil", "steps", "topSentences", "evaluate", "fusion", "cite", "prompt", "chat",
  "samples", "mostSteps", "directSteps", "conventions", "citing", "prefix", "probing", "directPath",
  "lmReading",
] as const satisfies (keyof Settings | keyof StoredOptions)[];

const STORED = STORED_ORDER.map((name): [string, OptionDefinition] => [name, OPTIONS[name]]);

export const SETTINGS = STORED.filter(([, { stages }]) => stages) as [keyof Settings, OptionDefinition][];
export const MODELS = ["model", "lm", "other", "tokenizer", "judge"] as const;

/** The options that a later run may inherit. */
export const STORED_OPTIONS = STORED.filter(([name, { group }]) => group && name !== "methods") as [
  keyof StoredOptions,
  OptionDefinition,
][];

export const settingsSchema = z.looseObject(
  Object.fromEntries(SETTINGS.map(([name, { stored, help }]) => [name, stored!.describe(help)])),
) as z.ZodType as z.ZodType<Settings>;

export const storedOptionsSchema = z.object(
  Object.fromEntries(STORED_OPTIONS.map(([name, { given }]) => [name, given!.optional()])),
) as z.ZodType as z.ZodType<StoredOptions>;

export function settingsReadBy(stage: Stage): (keyof Settings)[] {
  return SETTINGS.filter(([, { stages }]) => stages!.includes(stage)).map(([name]) => name);
}

/** Whether a record may lack this setting. */
export const isOptional = (name: keyof Settings): boolean =>
  SETTINGS.some(([own, { stored }]) => own === name && stored instanceof z.ZodOptional);

/** Weights count by their revision, wherever they are kept. tf32 is fp32 as a GPU computes it. */
function comparable(settings: Settings): Record<string, unknown> {
  return {
    ...settings,
    ...Object.fromEntries(MODELS.map((role) => [role, settings[role]?.revision])),
    dtype: settings.dtype === "tf32" ? "fp32" : settings.dtype,
    methods: settings.methods.toSorted(),
    methodRevisions: Object.entries(settings.methodRevisions ?? {}).sort(),
  };
}

function shown(settings: Settings, name: string): string {
  const value = settings[name as keyof Settings];
  if (name === "probing") return value === false ? "off" : "on";
  if (name === "directPath") return value === undefined ? "masked-source" : "scaled-values";
  if (name === "lmReading") return value === undefined ? "filling" : "continuing";
  if (value === undefined || (Array.isArray(value) && value.length === 0)) return "none";
  if (Array.isArray(value)) return value.join(",");
  if (typeof value !== "object") return String(value);
  if (name === "methodRevisions") return JSON.stringify(value);
  const model = value as ModelIdentity;
  return `${model.name} (revision ${model.revision.slice(0, 12)})`;
}

/** Such as `temperature is 1, not 0.5`. Undefined if the settings agree, or at least those `among` them. */
export function differences(
  found: Settings,
  expected: Settings,
  among?: readonly string[],
): string | undefined {
  if (JSON.stringify(found) === JSON.stringify(expected)) return undefined; // as for nearly every record
  const [a, b] = [comparable(found), comparable(expected)];
  const names = (among ?? Object.keys({ ...a, ...b })).filter(
    (name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]),
  );
  const phrases = names.map((name) => `${name} is ${shown(found, name)}, not ${shown(expected, name)}`);
  return phrases.join("; ") || undefined;
}
