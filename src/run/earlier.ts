/** What a run takes over from the run that is its data. */
import { type OpenOptions, requireMethod, resolveOptions } from "../analysis/options.js";
import type { Copied } from "../analysis/plan.js";
import { methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { SumscopeError } from "../base/errors.js";
import { openFallbackTokenizer, readCompanion, readMetadata } from "../checkpoints/checkpoint.js";
import {
  type StoredOptions,
  MODELS,
  type ModelIdentity,
  type Settings,
  settingsReadBy,
} from "../options/settings.js";
import { CHECK_REVISION } from "../options/table.js";
import { requireComparable, setupOf } from "../runtime/checkpoints.js";
import type { Setup } from "../setup/cache.js";
import { inferChoices, spelledOut } from "./unrecorded-options.js";

/** A record, a run's description or a queue's offer. Those of versions 0.1 and 0.2 have no `options`. */
export interface Earlier {
  settings: Settings;
  options?: StoredOptions;
}

/** A hub model stays at the commit that a run has, since even a new model card is a new commit. */
export function pinsOf(...runs: (Earlier | undefined)[]): ModelIdentity[] {
  return runs.flatMap((run) => MODELS.flatMap((role) => run?.settings[role] ?? []));
}

/** The precision to ask another device for. Full precision is left to that device, which has its own form of it. */
export function carriedDtype(dtype: StoredOptions["dtype"]): StoredOptions["dtype"] {
  return dtype?.endsWith("32") ? undefined : dtype;
}

/** A run on an earlier one keeps its summarizer, its methods and what the user chose. The summarizer gives the rest. */
export async function inheritOptions(
  earlier: Earlier | undefined,
  options: OpenOptions,
  note: (message: string) => void = () => {},
): Promise<OpenOptions> {
  const all = earlier ? await inherit(earlier, resolveOptions(options), note) : options;
  requireMethod(all);
  return all;
}

async function inherit(
  earlier: Earlier,
  own: OpenOptions,
  note: (message: string) => void,
): Promise<OpenOptions> {
  const { settings } = earlier;
  const setup = setupOf(own);
  const inherited = { ...(earlier.options ?? (await inferChoices(settings, own, setup, note))) };
  delete inherited.probing; // A later run adds the probing, unless it is told to skip it too.
  if (!carriedDtype(inherited.dtype)) delete inherited.dtype;
  if ((own.model ?? settings.model.name) !== settings.model.name && own.model !== inherited.model) {
    delete inherited.base;
    if (!earlier.options) delete inherited.mostSteps; // it only served to keep the stored integrals
    for (const role of await misfits(inherited, own, setup)) {
      note(
        `The earlier run's --${role} ${String(inherited[role])} does not fit ${own.model}, so it is not inherited.`,
      );
      delete inherited[role];
    }
  }

  // A new foil asks another question, which not every method can answer.
  const sameQuestion = (own.foil ?? settings.foil) === settings.foil;
  const replaced = own.methods?.flatMap((method) => (typeof method === "string" ? [] : method.name)) ?? [];
  const kept = sameQuestion ? settings.methods.filter((name) => !replaced.includes(name)) : [];
  const selection = settingsReadBy("selection") as (keyof StoredOptions)[];
  if (kept.length === 0 || selection.some((name) => name in own))
    for (const name of selection) delete inherited[name];
  const methods = [
    ...kept.map((name) => (methodNamed(name) ? name : storedOnly(name, settings))),
    ...(own.methods ?? []),
  ];
  return { model: settings.model.name, ...inherited, ...own, methods };
}

/** Results that an earlier version made are copied as they are, unless the user's own options ask for them again. */
export function copiedFrom(earlier: Earlier | undefined, options: OpenOptions = {}): Copied {
  if (!earlier) return {};
  const { settings } = earlier;
  const own = resolveOptions(options);
  const stored: Record<string, unknown> = spelledOut(settings);
  const inputsOfScores: string[] = (["source", "ablation", "scores"] as const).flatMap(settingsReadBy);
  const outdatesScores = Object.entries(own).some(
    ([name, value]) => inputsOfScores.includes(name) && value !== stored[name],
  );
  const keepsScores =
    hasMaskedPath(settings) && !outdatesScores && !own.methods?.includes("direct-gradients");
  return {
    ...(settings.judge &&
      settings.citing !== CHECK_REVISION &&
      !own.judge && { citations: { judge: settings.judge, citing: settings.citing } }),
    ...(keepsScores && { directSteps: settings.directSteps }),
  };
}

/** Whether a run has direct gradients of version 0.3, whose path began at a masked source. */
export function hasMaskedPath({ directSteps, directPath }: Settings): boolean {
  return directSteps !== undefined && directPath === undefined;
}

/** Those of the inherited models that the new summarizer cannot work with. */
async function misfits(
  inherited: StoredOptions,
  own: OpenOptions,
  setup: Setup,
): Promise<(keyof StoredOptions)[]> {
  const { tokenizer } = { ...inherited, ...own };
  const fallback = await openFallbackTokenizer(tokenizer, setup);
  const summarizer = await readMetadata(own.model!, fallback, setup, own.base);
  const found: (keyof StoredOptions)[] = [];
  if (fallback && !own.tokenizer && !fallback.tokenizer.matches(summarizer.tokenizer))
    found.push("tokenizer");
  for (const role of ["lm", "other"] as const) {
    if (inherited[role] === undefined || own[role] !== undefined) continue;
    try {
      requireComparable({
        summarizer,
        [role]: await readCompanion(inherited[role], summarizer, fallback, setup),
      });
    } catch (error) {
      if (!(error instanceof SumscopeError && error.code === "INVALID_MODEL")) throw error;
      found.push(role);
    }
  }
  return found;
}

/** Stands for outside scores or a caller's method, of which only the results are at hand. */
function storedOnly(name: string, { methodRevisions }: Settings): Method {
  return {
    name,
    revision: methodRevisions?.[name],
    attribute() {
      throw new Error(
        "the earlier run has no scores for these decisions and settings. Give the method or --scores again.",
      );
    },
  };
}
