/** Runs of versions 0.1 and 0.2 have their settings, but not what the user gave. This works that out. */
import { type OpenOptions, resolveOptions } from "../analysis/options.js";
import { resolveSettings } from "../analysis/plan.js";
import { methodNamed } from "../attribution/catalogue.js";
import { SumscopeError } from "../base/errors.js";
import { openFallbackTokenizer, type CheckpointMetadata, readMetadata } from "../checkpoints/checkpoint.js";
import { referenceTo } from "../checkpoints/hub.js";
import { STORED_OPTIONS, type StoredOptions, MODELS, type Settings } from "../options/settings.js";
import type { OptionDefinition } from "../options/table.js";
import { languageModelOf } from "../runtime/checkpoints.js";
import type { Setup } from "../setup/cache.js";

/** Options that give these very settings, whatever the defaults have become; or those of them that are `wanted`. */
export function spelledOut(
  settings: Settings,
  wanted: (name: keyof StoredOptions, value: unknown, entry: OptionDefinition) => boolean = () => true,
): StoredOptions {
  const names = Object.fromEntries(MODELS.map((role) => [role, settings[role]?.name]));
  // Those versions never refined an integral.
  const all: Record<string, unknown> = { ...settings, ...names, cite: settings.judge && true, mostSteps: 1 };
  // A checkpoint's own lengths may be beyond what an option can say.
  const kept = STORED_OPTIONS.filter(
    ([name, entry]) => entry.given!.safeParse(all[name]).success && wanted(name, all[name], entry),
  );
  return Object.fromEntries(kept.map(([name]) => [name, all[name]]));
}

/** A folder that is resumed keeps the defaults that it was begun with. */
export function withStoredDefaults(settings: Settings, options: OpenOptions, out: string): OpenOptions {
  if (settings.foil !== undefined) {
    const cause = `The run in ${out} compares its foil with every token of a word, but this version compares the foil with only one token`;
    const remedy = "Run it into a new folder, or use the old run's folder as the input of a new run.";
    throw new SumscopeError("RUN_MISMATCH", `${cause}. ${remedy}`);
  }
  return { ...spelledOut(settings, (_, __, entry) => "resolve" in entry), ...resolveOptions(options) };
}

/** What was chosen is whatever differs from the summarizer's defaults. */
export async function inferChoices(
  settings: Settings,
  own: OpenOptions,
  setup: Setup,
  note: (message: string) => void,
): Promise<StoredOptions> {
  const summarizer = await summarizerOf(settings, own, setup);
  if (!summarizer)
    note(`${settings.model.name} could not be loaded, so its prompt, lengths and steps are not inherited.`);
  const defaults: Record<string, unknown> | undefined = summarizer && {
    ...resolveSettings(summarizer, {}, []),
    lm: languageModelOf(summarizer).replace(`@${settings.model.revision}`, ""),
  };
  return spelledOut(settings, (name, value, entry) => {
    if (name === "mostSteps")
      return settings.methods.some((method) => methodNamed(method)?.reads?.includes(name));
    if (defaults) return value !== defaults[name];
    return value !== entry.default && (!entry.resolve || entry.stages!.includes("selection"));
  });
}

/** A run's own summarizer. If that has gone from its place, the new run's may be the same one. */
async function summarizerOf(
  { model, tokenizer }: Settings,
  own: OpenOptions,
  setup: Setup,
): Promise<CheckpointMetadata | undefined> {
  const name = own.tokenizer ?? (tokenizer && referenceTo(tokenizer));
  const fallback = await openFallbackTokenizer(name, setup);
  try {
    return await readMetadata(referenceTo(model), fallback, setup);
  } catch (error) {
    if (!own.model) throw error;
    const moved = await (await readMetadata(own.model, fallback, setup, own.base)).withWeights();
    return moved.identity.revision === model.revision ? moved : undefined;
  }
}
