import { z } from "zod";
import { refuse, SumscopeError } from "../base/errors.js";
import type { Network } from "../engine/addon.js";
import { FAMILIES } from "../families/catalogue.js";
import type { Description, Family, TensorSpec } from "../families/family.js";
import type { ModelIdentity } from "../record/record.js";
import type { Setup } from "../setup/cache.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { type Adapter, readAdapter, selectAdapted } from "./adapter.js";
import { type Generation, readGeneration } from "./generation.js";
import { Prompt } from "./prompt.js";
import { digestOfFiles, openStore, parseJson, type Store } from "./store.js";
import { selectTensors, weightOf } from "./tensors.js";
import { lacksTokenizer, readTokenizer, type SavedTokenizer } from "./tokenizer.js";

/** All that a model's small files say. Its weights have not been looked at, or fetched. */
export interface CheckpointMetadata extends Omit<Description & Generation, "conventions"> {
  name: string;
  tokenizer: Tokenizer;
  /** The text of config.json, with the vocabulary of its adapter. */
  config: string;
  /**
   * The names of the rules under which it reads this prompt, sorted. A rule is named only where the numbers depend on
   * it, and records without the name were made without the rule. So no run mixes the two. Without a prompt, they
   * are those of a language model.
   */
  conventions(prompt?: string): string[];
  /** The source stands at `{text}`. */
  prompt(template?: string): Prompt;
  /** Where its configuration and its tokenizer came from. They differ for an adapter, or a borrowed tokenizer. */
  stores: { config: Store; tokenizer: Store };
  /** `tensors` takes the place of the description's. */
  withWeights(tensors?: TensorSpec[]): Promise<Checkpoint>;
}

/** A model whose files are all at hand and checked. None of it is loaded yet. */
export interface Checkpoint extends CheckpointMetadata, Network {
  identity: ModelIdentity;
  /** A stored layer that the config leaves out, if there is one. */
  spareLayer?: string;
  /** The token that the four tests put between two shown tokens that are not neighbours. */
  gap: number;
}

export type StoredTokenizer = SavedTokenizer & { store: Store };

/** `fallback` serves if the model has no tokenizer of its own. `baseName` takes the place of an adapter's own base. */
export async function readMetadata(
  name: string,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
  baseName?: string,
): Promise<CheckpointMetadata> {
  const store = await openStore(name, setup);
  const adapter = await readAdapter(store);
  if (baseName !== undefined && !adapter)
    refuse(`Option "base" is "${baseName}", but ${name} is not an adapter: it has no adapter_config.json.`);
  const base = adapter ? await baseOf(store, adapter, baseName, setup) : store;
  const stored = await base.text("config.json");
  if (stored === undefined)
    throw new SumscopeError("INVALID_MODEL", `${base.name} is not a model: it has no config.json.`);
  const family = familyOf(base.name, parseJson(base.name, "config.json", stored, kindSchema), adapter);
  const text = adapter?.vocabulary ? withVocabulary(stored, adapter.vocabulary) : stored;
  const config = <T>(schema: z.ZodType<T>): T => parseJson(base.name, "config.json", text, schema);

  const chosen =
    (await tokenizerIn(store)) ?? (await tokenizerIn(base)) ?? fallback ?? (await lacksTokenizer(base));
  const { tokenizer } = chosen;
  const description = await family.describe({ name, config, tokenizer });
  if (tokenizer.size > description.shape.vocabulary) {
    const sizes = `${tokenizer.size} tokens, but the model only ${description.shape.vocabulary}`;
    throw new SumscopeError("INVALID_MODEL", `The tokenizer does not belong to ${name}: it has ${sizes}.`);
  }

  async function withWeights(tensors = description.tensors): Promise<Checkpoint> {
    const all = await base.tensors("model");
    const { selected, spareLayer } = adapter
      ? selectAdapted(adapter, all, tensors)
      : selectTensors(all, tensors);
    const beyondFiles =
      (chosen === fallback ? "" : chosen.amendments) + (base === store ? "" : await base.revision());
    const own = await store.revision(beyondFiles);
    // The hub's commit covers the name of the adapter's own base, but not another.
    const revision = store.onHub && baseName !== undefined ? await digestOfFiles([], own + beyondFiles) : own;
    const identity = { name: store.name, revision };
    const gap = tokenizer.idOf(",") ?? description.filler;
    const requireUnchanged = (): void => [store, base].forEach((one) => one.requireUnchanged());
    return { ...outline, weights: selected.map(weightOf), requireUnchanged, spareLayer, identity, gap };
  }

  const generation = await readGeneration(base, description);
  const prompt = lastPrompt(description, tokenizer);
  const rebased = base !== store && store.onHub && (await store.has("config.json"));
  function conventions(template?: string): string[] {
    const own = [...(description.conventions ?? []), ...(rebased ? ["adapter-on-named-base"] : [])];
    if (template === undefined) return own.sort();
    return [...own, ...generation.conventions, ...prompt(template).conventions].sort();
  }
  const outline: CheckpointMetadata = {
    ...description,
    ...generation,
    name,
    tokenizer,
    config: text,
    conventions,
    prompt,
    stores: { config: base, tokenizer: chosen.store },
    withWeights,
  };
  return outline;
}

/**
 * A model to compare with the summarizer. If it has no tokenizer and none is given, the summarizer's serves. Nothing
 * then shows that the two agree, so the architecture must be the same and the vocabulary nearly so.
 */
export async function readCompanion(
  name: string,
  summarizer: CheckpointMetadata,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
): Promise<CheckpointMetadata> {
  const { tokenizer, stores, architecture } = summarizer;
  const borrowed = { tokenizer, store: stores.tokenizer, amendments: "" };
  const outline = await readMetadata(name, fallback ?? borrowed, setup);
  // Control tokens follow a vocabulary, and embeddings are padded to a round number.
  const fits =
    outline.architecture.name === architecture.name && outline.shape.vocabulary < tokenizer.size + 1024;
  return fallback || fits || outline.tokenizer !== tokenizer
    ? outline
    : lacksTokenizer(outline.stores.config);
}

export async function readCheckpoint(...model: Parameters<typeof readMetadata>): Promise<Checkpoint> {
  return (await readMetadata(...model)).withWeights();
}

/** A model's tokenizer alone, to use or as another model's fallback. */
export async function openTokenizer(name: string, setup: Setup = {}): Promise<StoredTokenizer> {
  const store = await openStore(name, setup);
  return (await tokenizerIn(store)) ?? lacksTokenizer(store);
}

/** Opens the tokenizer that the user has named for checkpoints that have none, if there is one. */
export async function openFallbackTokenizer(
  name: string | undefined,
  setup: Setup,
): Promise<StoredTokenizer | undefined> {
  return name === undefined ? undefined : openTokenizer(name, setup);
}

export async function loadTokenizer(name: string): Promise<Tokenizer> {
  return (await openTokenizer(name)).tokenizer;
}

async function tokenizerIn(store: Store): Promise<StoredTokenizer | undefined> {
  const saved = await readTokenizer(store);
  return saved && { ...saved, store };
}

/** A data set has one prompt, and a template is slow to render. */
function lastPrompt({ wrap, lineBreak }: Description, tokenizer: Tokenizer): CheckpointMetadata["prompt"] {
  let last: { template: string; prompt: Prompt } | undefined;
  return (template = "{text}") => {
    const [before, after] = template.split("{text}");
    if (last?.template !== template)
      last = { template, prompt: new Prompt(wrap({ before, after }), tokenizer, lineBreak) };
    return last.prompt;
  };
}

/** In a folder, an adapter may lie beside its base. On the hub, the weights beside one have it merged in already. */
async function baseOf(
  store: Store,
  adapter: Adapter,
  given: string | undefined,
  setup: Setup,
): Promise<Store> {
  const { base_model_name_or_path: name, revision } = adapter.settings;
  if (given !== undefined) return openStore(given, setup);
  const namesAnother = store.onHub && name && name !== store.name.split("@")[0];
  if (!namesAnother && (await store.has("config.json"))) return store;

  const [context, remedy] = [`${store.name} is a LoRA adapter`, "Give its base with --base."];
  if (!name) throw new SumscopeError("INVALID_MODEL", `${context} that names no base model. ${remedy}`);
  return openStore(revision ? `${name}@${revision}` : name, setup).catch((cause: SumscopeError) => {
    const message = `${context}, and its base model could not be loaded. ${cause.message} ${remedy}`;
    throw cause.code === "MODEL_NOT_FOUND" ? new SumscopeError(cause.code, message, { cause }) : cause;
  });
}

function withVocabulary(config: string, vocab_size: number): string {
  const whole = JSON.parse(config) as { text_config?: object };
  Object.assign(whole.text_config ?? whole, { vocab_size });
  return JSON.stringify(whole);
}

const kindSchema = z.object({
  model_type: z.string().optional(),
  quantization_config: z.unknown().optional(),
  /** mlx-lm's name for the same. */
  quantization: z.unknown().optional(),
});

function familyOf(name: string, kind: z.infer<typeof kindSchema>, adapter?: Adapter): Family {
  const quantized = (["quantization_config", "quantization"] as const).find((setting) => kind[setting]);
  if (quantized) {
    const message = adapter
      ? `${name}, the base of the adapter ${adapter.name}, is quantized (${quantized}). Give the unquantized base with --base.`
      : `${name} is quantized (${quantized}). Give the unquantized model.`;
    throw new SumscopeError("INVALID_MODEL", message);
  }
  const family = FAMILIES.find(({ types }) => types.includes(kind.model_type ?? ""));
  if (family) return family;
  const known = FAMILIES.flatMap(({ types }) => types).join(", ");
  throw new SumscopeError(
    "INVALID_MODEL",
    `${name} has the model_type ${kind.model_type}. sumscope takes ${known}.`,
  );
}
