/** When two sets of settings give the same numbers, and how to ask for them again. */
import { type OpenOptions, resolveOptions } from "../analysis/options.js";
import { referenceTo } from "../model/hub.js";
import type { ModelIdentity, Settings } from "../record.js";

const MODELS = ["model", "lm", "other", "tokenizer"] as const;

/** Weights count by their revision, wherever they are kept. tf32 is fp32 as a GPU computes it. */
function essence(settings: Settings): Record<string, unknown> {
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
  if (value === undefined || (Array.isArray(value) && value.length === 0)) return "none";
  if (Array.isArray(value)) return value.join(",");
  if (typeof value !== "object") return String(value);
  if (name === "methodRevisions") return JSON.stringify(value);
  const model = value as ModelIdentity;
  return `${model.name} (revision ${model.revision.slice(0, 12)})`;
}

/** Such as `temperature is 1, not 0.5`. Undefined if the settings agree. */
export function differences(found: Settings, expected: Settings): string | undefined {
  const [a, b] = [essence(found), essence(expected)];
  const names = Object.keys({ ...a, ...b }).filter(
    (name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]),
  );
  const phrases = names.map((name) => `${name} is ${shown(found, name)}, not ${shown(expected, name)}`);
  return phrases.join("; ") || undefined;
}

/** The options that give these settings, as far as names can: the caller still compares revisions. */
export function optionsOf(settings: Settings): OpenOptions {
  const { model, lm, other, tokenizer, dtype, ...rest } = settings;
  const analysis = Object.entries(rest).filter(([name]) => name !== "filler" && name !== "methodRevisions");
  return {
    ...Object.fromEntries(analysis),
    model: referenceTo(model),
    lm: referenceTo(lm),
    other: other && referenceTo(other),
    tokenizer: tokenizer && referenceTo(tokenizer),
    dtype: dtype === "fp32" || dtype === "tf32" ? undefined : dtype,
  };
}

/** Holds the hub's models at the commits that a run began with, since even a new model card is a new commit. */
export function pinnedTo(settings: Settings, options: OpenOptions): OpenOptions {
  const resolved = resolveOptions(options);
  for (const role of MODELS) {
    const identity = settings[role];
    if (identity && identity.name === resolved[role]) resolved[role] = referenceTo(identity);
  }
  return resolved;
}
