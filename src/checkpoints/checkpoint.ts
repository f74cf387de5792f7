import { z } from "zod";
import type { Network } from "../engine/addon.js";
import { SumscopeError } from "../errors.js";
import { FAMILIES } from "../families/catalogue.js";
import type { Description, Family, TensorSpec } from "../families/family.js";
import type { ModelIdentity } from "../record.js";
import type { Setup } from "../setup/cache.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { adapted, type Adapter, readAdapter } from "./adapter.js";
import { type Generation, readGeneration } from "./generation.js";
import { openStore, parseJson, type Store } from "./store.js";
import { selectTensors, weightOf } from "./tensors.js";
import { lacksTokenizer, readTokenizer, type SavedTokenizer } from "./tokenizer.js";

/** All that a model's small files say. Its weights have not been looked at, or fetched. */
export interface Outline extends Description, Generation {
  name: string;
  tokenizer: Tokenizer;
  /** Where its configuration and its tokenizer came from. They differ for an adapter, or a borrowed tokenizer. */
  stores: { config: Store; tokenizer: Store };
  /** `tensors` takes the place of the description's. */
  withWeights(tensors?: TensorSpec[]): Promise<Checkpoint>;
}

/** A model whose files are all at hand and checked. None of it is loaded yet. */
export interface Checkpoint extends Outline, Network {
  identity: ModelIdentity;
  /** A stored layer that the config leaves out, if there is one. */
  spareLayer?: string;
  /** What its decoder reads before a summary. */
  opening: number[];
  /** The token that the four tests put between two shown tokens that are not neighbours. */
  gap: number;
}

export type StoredTokenizer = SavedTokenizer & { store: Store };

/** `fallback` serves if the model has no tokenizer of its own. */
export async function readOutline(
  name: string,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
): Promise<Outline> {
  const store = await openStore(name, setup);
  const adapter = await readAdapter(store);
  const base = adapter ? await baseOf(store, adapter, setup) : store;
  const text = await base.text("config.json");
  const config = <T>(schema: z.ZodType<T>): T => parseJson(base.name, "config.json", text ?? "{}", schema);
  const family = familyOf(base.name, text && config(kindSchema));

  const chosen =
    (await tokenizerIn(store)) ?? (await tokenizerIn(base)) ?? fallback ?? (await lacksTokenizer(base));
  const { tokenizer } = chosen;
  const description = await family.describe({ name, config, tokenizer });
  if (tokenizer.size > description.shape.vocabulary) {
    const sizes = `${tokenizer.size} tokens, but the model only ${description.shape.vocabulary}`;
    throw new SumscopeError("INVALID_MODEL", `The tokenizer does not belong to ${name}: it has ${sizes}.`);
  }

  async function withWeights(tensors = description.tensors): Promise<Checkpoint> {
    const { selected, spareLayer } = selectTensors(await base.tensors("model"), tensors);
    const merged = adapter ? adapted(name, adapter, await store.tensors("adapter"), selected) : selected;
    const beyondFiles =
      (chosen === fallback ? "" : chosen.amendments) + (base === store ? "" : await base.revision());
    const identity = { name: store.name, revision: await store.revision(beyondFiles) };
    const { start, forcedFirst } = outline.search;
    const opening = [
      ...(description.shape.kind === "encoder-decoder" ? [start] : []),
      forcedFirst ?? [],
    ].flat();
    const gap = tokenizer.idOf(",") ?? description.filler;
    return { ...outline, weights: merged.map(weightOf), spareLayer, identity, opening, gap };
  }
  const outline: Outline = {
    ...description,
    ...(await readGeneration(base, description)),
    frame: rememberingLast(description.frame),
    name,
    tokenizer,
    stores: { config: base, tokenizer: chosen.store },
    withWeights,
  };
  return outline;
}

export async function readCheckpoint(
  name: string,
  fallback: StoredTokenizer | undefined,
  setup: Setup,
): Promise<Checkpoint> {
  return (await readOutline(name, fallback, setup)).withWeights();
}

/** A model's tokenizer alone, to use or as another model's fallback. */
export async function openTokenizer(name: string, setup: Setup = {}): Promise<StoredTokenizer> {
  const store = await openStore(name, setup);
  return (await tokenizerIn(store)) ?? lacksTokenizer(store);
}

export async function loadTokenizer(name: string): Promise<Tokenizer> {
  return (await openTokenizer(name)).tokenizer;
}

async function tokenizerIn(store: Store): Promise<StoredTokenizer | undefined> {
  const saved = await readTokenizer(store);
  return saved && { ...saved, store };
}

/** A data set has one prompt, and a template is slow to render. */
function rememberingLast(frame: Description["frame"]): Description["frame"] {
  let last: { before: string; after: string; ids: ReturnType<typeof frame> } | undefined;
  return (before, after) => {
    if (last?.before !== before || last.after !== after) last = { before, after, ids: frame(before, after) };
    return last.ids;
  };
}

/** An adapter lies beside its base, or else names it. */
async function baseOf(
  store: Store,
  { base_model_name_or_path: name, revision }: Adapter,
  setup: Setup,
): Promise<Store> {
  if (await store.has("config.json")) return store;
  const context = `${store.name} is a LoRA adapter alone`;
  if (!name)
    throw new SumscopeError("INVALID_MODEL", `${context}, and its adapter_config.json names no base model.`);
  return openStore(revision ? `${name}@${revision}` : name, setup).catch((cause: SumscopeError) => {
    const message = `${context}, and its base is not to be had. ${cause.message}`;
    throw cause.code === "MODEL_NOT_FOUND" ? new SumscopeError(cause.code, message, { cause }) : cause;
  });
}

const kindSchema = z.object({
  model_type: z.string().optional(),
  quantization_config: z.unknown().optional(),
});

function familyOf(name: string, kind: z.infer<typeof kindSchema> | "" | undefined): Family {
  if (!kind) throw new SumscopeError("INVALID_MODEL", `${name} is not a model: it has no config.json.`);
  if (kind.quantization_config) {
    throw new SumscopeError(
      "INVALID_MODEL",
      `${name} is quantized (quantization_config). Give the unquantized model.`,
    );
  }
  const family = FAMILIES.find(({ types }) => types.includes(kind.model_type ?? ""));
  if (family) return family;
  const known = FAMILIES.flatMap(({ types }) => types).join(", ");
  throw new SumscopeError(
    "INVALID_MODEL",
    `${name} has the model_type ${kind.model_type}. sumscope takes ${known}.`,
  );
}
