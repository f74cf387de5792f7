/** When two sets of settings give the same numbers. */
import type { ModelIdentity, Settings } from "./record.js";

export const MODELS = ["model", "lm", "other", "tokenizer", "judge"] as const;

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

/** Such as `temperature is 1, not 0.5`. Undefined if the settings agree, or at least those `among` them. */
export function differences(
  found: Settings,
  expected: Settings,
  among?: readonly string[],
): string | undefined {
  if (JSON.stringify(found) === JSON.stringify(expected)) return undefined; // as for nearly every record
  const [a, b] = [essence(found), essence(expected)];
  const names = (among ?? Object.keys({ ...a, ...b })).filter(
    (name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]),
  );
  const phrases = names.map((name) => `${name} is ${shown(found, name)}, not ${shown(expected, name)}`);
  return phrases.join("; ") || undefined;
}
