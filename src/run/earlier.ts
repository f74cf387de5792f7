/** What a run takes over from the one that it resumes, or from the one that is its data. */
import { languageModelOf, requireComparable, setupOf } from "../analysis/checkpoints.js";
import { type OpenOptions, requireMethod, resolveOptions } from "../analysis/options.js";
import { resolveSettings } from "../analysis/plan.js";
import { methodNamed } from "../attribution/catalogue.js";
import type { Method } from "../attribution/method.js";
import { openTokenizer, type Outline, readCompanion, readOutline } from "../checkpoints/checkpoint.js";
import { referenceTo } from "../checkpoints/hub.js";
import { SumscopeError } from "../base/errors.js";
import {
  CHOSEN,
  type Chosen,
  MODELS,
  type ModelIdentity,
  type Settings,
  settingsReadBy,
} from "../options/settings.js";
import type { Setup } from "../setup/cache.js";

/** A record, a run's description or a queue's offer. Those of versions 0.1 and 0.2 have no `options`. */
export interface Earlier {
  settings: Settings;
  options?: Chosen;
}

/** A hub model stays at the commit that a run has, since even a new model card is a new commit. */
export function pinsOf(...runs: (Earlier | undefined)[]): ModelIdentity[] {
  return runs.flatMap((run) => MODELS.flatMap((role) => run?.settings[role] ?? []));
}

/** Options that give these very settings, whatever the defaults have become. For a run that has no `options`. */
export function spelledOut(settings: Settings): Chosen {
  const values = CHOSEN.map(([name]) => [name, settings[name as keyof Settings]]);
  const names = MODELS.map((role) => [role, settings[role]?.name]);
  // Those versions never refined an integral.
  const all = Object.fromEntries([
    ...values,
    ...names,
    ["cite", settings.judge && true],
    ["mostSteps", 1],
  ]) as Chosen;
  // A checkpoint's own lengths may be beyond what an option can say.
  return Object.fromEntries(
    CHOSEN.flatMap(([name, { given }]) => (given!.safeParse(all[name]).success ? [[name, all[name]]] : [])),
  );
}

/** A folder that does not say what was chosen keeps the defaults that it was begun with. */
export function resuming(
  { settings, options: chosen }: Earlier,
  options: OpenOptions,
  out: string,
): OpenOptions {
  if (chosen) return options;
  if (settings.foil !== undefined) {
    const cause = `The run in ${out} sets its foil against every piece of a word, and this version against one`;
    throw new SumscopeError(
      "RUN_MISMATCH",
      `${cause}. Run it into a new folder, or give it as a new run's data.`,
    );
  }
  const stored = spelledOut(settings);
  const kept = CHOSEN.filter(([name, entry]) => "resolve" in entry && name in stored).map(([name]) => [
    name,
    stored[name],
  ]);
  return { ...(Object.fromEntries(kept) as Chosen), ...resolveOptions(options) };
}

/** A run on an earlier one keeps its summarizer, its methods and what the user chose. The summarizer gives the rest. */
export async function continuing(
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
  // The full precision follows the device.
  if (inherited.dtype?.endsWith("32")) delete inherited.dtype;
  if ((own.model ?? settings.model.name) !== settings.model.name && own.model !== inherited.model) {
    delete inherited.base;
    for (const role of await misfits(inherited, own, setup)) {
      note(
        `The earlier run's --${role} ${inherited[role]} does not fit ${own.model}, so it is not inherited.`,
      );
      delete inherited[role];
    }
  }

  // A new foil asks another question, which not every method can answer.
  const sameQuestion = (own.foil ?? settings.foil) === settings.foil;
  const replaced = own.methods?.flatMap((method) => (typeof method === "string" ? [] : method.name)) ?? [];
  const kept = sameQuestion ? settings.methods.filter((name) => !replaced.includes(name)) : [];
  const selection = settingsReadBy("selection") as (keyof Chosen)[];
  if (kept.length === 0 || selection.some((name) => name in own))
    for (const name of selection) delete inherited[name];
  const methods = [
    ...kept.map((name) => (methodNamed(name) ? name : storedOnly(name, settings))),
    ...(own.methods ?? []),
  ];
  return { model: settings.model.name, ...inherited, ...own, methods };
}

/** Those of the inherited models that the new summarizer cannot work with. */
async function misfits(
  inherited: Chosen,
  own: OpenOptions,
  setup: Setup,
): Promise<("lm" | "other" | "tokenizer")[]> {
  const { tokenizer } = { ...inherited, ...own };
  const fallback = tokenizer === undefined ? undefined : await openTokenizer(tokenizer, setup);
  const summarizer = await readOutline(own.model!, fallback, setup, own.base);
  const found: ("lm" | "other" | "tokenizer")[] = [];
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

/** Where a run does not say what was chosen, that is whatever differs from its summarizer's defaults. */
async function inferChoices(
  settings: Settings,
  own: OpenOptions,
  setup: Setup,
  note: (message: string) => void,
): Promise<Chosen> {
  const stored = spelledOut(settings);
  const summarizer = await summarizerOf(settings, own, setup);
  if (!summarizer)
    note(`${settings.model.name} is not to be had, so its prompt, lengths and steps are not inherited.`);
  const defaults = summarizer && {
    ...resolveSettings(summarizer, {}, []),
    lm: languageModelOf(summarizer).replace(`@${settings.model.revision}`, ""),
  };
  const integrates = settings.methods.some((name) => methodNamed(name)?.reads?.includes("mostSteps"));
  const chosen = CHOSEN.filter(([name, entry]) => {
    if (name === "mostSteps") return integrates;
    if (!defaults)
      return stored[name] !== entry.default && (!entry.resolve || entry.stages!.includes("selection"));
    return stored[name] !== defaults[name as keyof typeof defaults];
  });
  return Object.fromEntries(chosen.flatMap(([name]) => (name in stored ? [[name, stored[name]]] : [])));
}

/** A run's own summarizer. If that has gone from its place, the new run's may be the same one. */
async function summarizerOf(
  { model, tokenizer }: Settings,
  own: OpenOptions,
  setup: Setup,
): Promise<Outline | undefined> {
  const name = own.tokenizer ?? (tokenizer && referenceTo(tokenizer));
  const fallback = name === undefined ? undefined : await openTokenizer(name, setup);
  try {
    return await readOutline(referenceTo(model), fallback, setup);
  } catch (error) {
    if (!own.model) throw error;
    const moved = await (await readOutline(own.model, fallback, setup, own.base)).withWeights();
    return moved.identity.revision === model.revision ? moved : undefined;
  }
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
