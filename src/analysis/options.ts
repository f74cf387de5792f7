/** Options as the library takes them. src/options/table.ts declares each. */
import { METHOD_NAMES, methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { refuse } from "../base/errors.js";
import { type OptionsIn, rulesIn } from "../options/settings.js";
import { PRESETS } from "../options/table.js";
import { type OptionRules, validateOptions } from "../options/validate.js";
import { abortSignal, callback } from "../options/values.js";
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
    | "WEAK_LM"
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
/** `signal` and `onProgress` follow the loading. The other observers are the defaults of every call. */
export type OpenOptions = ModelOptions & ExplainOptions;

export const PROGRESS_RULES = { signal: abortSignal, onProgress: callback };
export const OBSERVER_RULES: OptionRules<Observers> = {
  ...PROGRESS_RULES,
  onWarning: callback,
  onSummary: callback,
  onCosts: callback,
};
export const MODEL_RULES: OptionRules<ModelOptions> = rulesIn("Models", "Device");
export const ANALYSIS_RULES: OptionRules<AnalysisOptions> = rulesIn("Summary", "Analysis", "Attribution");
export const EXPLAIN_RULES: OptionRules<ExplainOptions> = { ...ANALYSIS_RULES, ...OBSERVER_RULES };
export const OPEN_RULES: OptionRules<OpenOptions> = { ...MODEL_RULES, ...EXPLAIN_RULES };

/** Spells out the preset, and refuses what can be refused before any model loads. */
export function resolveOptions(options: OpenOptions): OpenOptions {
  const { preset, ...own } = validateOptions("open", options, OPEN_RULES);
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
  if (user) refuse(`${user} needs sentence probing, so it cannot be combined with --no-probing.`);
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
