/** Options as the library takes them. src/options/table.ts declares each. */
import { inspect } from "node:util";
import { z } from "zod";
import { METHOD_NAMES, methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { refuse } from "../base/errors.js";
import type { OptionsIn } from "../options/settings.js";
import { OPTION_DEFINITIONS, PRESETS } from "../options/table.js";
import { callback } from "../options/values.js";
import type { Costs } from "../record/record.js";

/** What to load, and where to run it. `memory` is in bytes. */
export type ModelOptions = OptionsIn<"Models" | "Device">;

/** What to compute. Given to `open`, these are the defaults of every call. */
export interface AnalysisOptions extends Omit<OptionsIn<"Summary" | "Analysis" | "Attribution">, "methods"> {
  /** Attribution methods: names of built-in ones, or your own. */
  methods?: (string | Method)[];
}

/** How far a stage has come. `done` and `total` count bytes in a download, and GFLOP on a model. */
export interface Progress {
  /** The document, if the stage belongs to one. */
  id?: string;
  stage: string;
  done: number;
  total: number;
}

export interface Warning {
  id: string;
  code:
    | "TRUNCATED"
    | "LENGTH_LIMIT"
    | "NO_DECISIONS"
    | "UNCONVERGED"
    | "BEYOND_WINDOW"
    | "FOIL_CUT"
    | "SUMMARY_KEPT"
    | "UNSHARED_TOKEN"
    | "UNKNOWN_TOKENS"
    | "OVER_MEMORY"
    | "UNCHANGED"
    // These concern a model or a device, and come once, with the first document that they affect.
    | "UNCALIBRATED"
    | "NO_SAMPLING"
    | "UNUSED_LAYERS"
    | "GPU_UNUSED"
    | "PLAIN_ATTENTION";
  message: string;
}

/** How to follow a call, and to cancel it. */
export interface Observers {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onWarning?: (warning: Warning) => void;
  /** Called as soon as the summary is known, which is long before its record is. */
  onSummary?: (id: string, summary: string) => void;
  /** Called once for each document, before its record is given. */
  onCosts?: (id: string, costs: Costs) => void;
}

export type ExplainOptions = AnalysisOptions & Observers;
export type OpenOptions = ModelOptions & AnalysisOptions & Pick<Observers, "signal" | "onProgress">;

const RULES: Record<string, z.ZodType> = {
  ...Object.fromEntries(OPTION_DEFINITIONS.flatMap(([name, { given }]) => (given ? [[name, given]] : []))),
  signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }),
  onProgress: callback,
  onWarning: callback,
  onSummary: callback,
  onCosts: callback,
  onError: callback,
};

export const MODEL_OPTIONS = OPTION_DEFINITIONS.flatMap(([name, { group }]) =>
  group === "Models" || group === "Device" ? name : [],
);

/** JSON has no words for a bigint, a function or a cycle. */
const shown = (value: unknown): string =>
  typeof value === "string" ? JSON.stringify(value) : inspect(value, { breakLength: Infinity });

/** Checks each option by itself, and drops those left undefined so that they cannot hide a default. */
export function validateOptions<T extends object>(options: T): T {
  if (typeof options !== "object" || options === null) refuse("Options must be given as an object.");
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(RULES, name))
      refuse(`Unknown option "${name}". Use ${Object.keys(RULES).join(", ")}.`);
    const expected = RULES[name].safeParse(value).error?.issues[0].message;
    if (expected) refuse(`Option "${name}" expects ${expected}, but got ${shown(value)}.`);
  }
  return Object.fromEntries(entries) as T;
}

/** Spells out the preset, and refuses what can be refused before any model loads. */
export function resolveOptions(options: OpenOptions): OpenOptions {
  const { preset, ...own } = validateOptions(options);
  const resolved = { ...(preset && PRESETS[preset]), ...own };
  resolveMethods(resolved);
  return resolved;
}

const STAGES = ["summary", "ablation", "probing", "fusion", "foil", "evaluation", "citations"];

/** The methods asked for, each once. */
export function resolveMethods({ methods = [], foil, probing, fusion }: AnalysisOptions): Method[] {
  const resolved = [...new Set(methods)].map((method) => {
    if (typeof method !== "string") return method;
    return methodNamed(method) ?? refuse(`Unknown method "${method}". Use ${METHOD_NAMES.join(", ")}.`);
  });
  const taken = new Set([...STAGES, "__proto__"]);
  for (const method of resolved) {
    if (taken.has(method.name) || (methodNamed(method.name) ?? method) !== method) {
      refuse(`The name "${method.name}" is taken. Give that method another.`);
    }
    taken.add(method.name);
    if (foil !== undefined && method.contrastive === false) {
      refuse(`"${method.name}" cannot contrast with a foil. Use occlusion or a gradient method.`);
    }
  }
  const user = probing === false && userOfProbing({ methods: resolved, fusion });
  if (user) refuse(`${user} needs sentence probing, so it cannot go with --no-probing.`);
  return resolved;
}

/** Names the option or the method that needs P_sent, if there is one. */
export function userOfProbing({ fusion, methods = [] }: AnalysisOptions): string | undefined {
  if (fusion) return 'Option "fusion"';
  const twoStage = methods
    .map((method) => (typeof method === "string" ? methodNamed(method) : method))
    .find((method) => method?.reads?.includes("topSentences"));
  return twoStage && `The method "${twoStage.name}"`;
}

/** Refuses options that would do nothing, since only attribution reads them. */
export function requireMethod(options: AnalysisOptions): void {
  const idle = (["evaluate", "foil", "target", "sample", "sameDecisions"] as const).find(
    (name) => options[name],
  );
  if (idle && !options.methods?.length)
    refuse(`Option "${idle}" needs a method: ${METHOD_NAMES.join(", ")}.`);
}
