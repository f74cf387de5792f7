import { z } from "zod";
import type { StoredTensor } from "../engine/addon.js";
import { coded, SumscopeError } from "../errors.js";
import type { ModelIdentity } from "../record.js";
import type { Setup } from "../setup/cache.js";
import { type Bpe, Tokenizer } from "../text/tokenizer.js";
import { type Config, readConfig } from "./config.js";
import { openStore, readJson, type Store } from "./store.js";
import { selectTensors } from "./weights/bart.js";

/** A model whose files are all at hand and checked. None of it is loaded yet. */
export interface Checkpoint extends Config {
  identity: ModelIdentity;
  store: Store;
  tokenizer: Tokenizer;
  tensors: StoredTensor[];
}

/** `spare` serves if the model has no tokenizer of its own. */
export async function readCheckpoint(
  name: string,
  spare: Tokenizer | undefined,
  setup: Setup,
): Promise<Checkpoint> {
  const store = await openStore(name, setup);
  const config = await readConfig(store);
  const tokenizer = (await readTokenizer(store)) ?? spare ?? lacksTokenizer(name);
  if (tokenizer.size > config.shape.vocabulary) {
    const sizes = `${tokenizer.size} tokens, but the model only ${config.shape.vocabulary}`;
    throw new SumscopeError("INVALID_MODEL", `The tokenizer does not belong to ${name}: it has ${sizes}.`);
  }
  const tensors = await selectTensors(await store.tensors(), config.shape, config.tied);
  return {
    ...config,
    identity: { name: store.name, revision: await store.revision() },
    store,
    tokenizer,
    tensors,
  };
}

/** A model's tokenizer alone. */
export async function loadTokenizer(name: string): Promise<Tokenizer> {
  return (await readTokenizer(await openStore(name))) ?? lacksTokenizer(name);
}

export function lacksTokenizer(name: string): never {
  const remedy = "Name a model that has one with --tokenizer.";
  throw new SumscopeError(
    "INVALID_MODEL",
    `${name} has no tokenizer.json, nor vocab.json and merges.txt. ${remedy}`,
  );
}

// Checking 50,000 entries one by one would slow every start. The tokenizer library does it when it needs them.
const vocabSchema = z.custom<Bpe["vocab"]>((vocab) => typeof vocab === "object" && vocab !== null);
const tokenizerSchema = z.object({
  model: z.object({
    vocab: vocabSchema,
    merges: z.custom<(string | string[])[]>(Array.isArray, "BART's tokenizer has merges"),
  }),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string() })).default([]),
});

export async function readTokenizer(store: Store): Promise<Tokenizer | undefined> {
  const bpe = await readBpe(store);
  try {
    return bpe && new Tokenizer(bpe);
  } catch (error) {
    throw coded(error, "INVALID_MODEL", `Cannot use the tokenizer of ${store.name}`);
  }
}

async function readBpe(store: Store): Promise<Bpe | undefined> {
  const whole = await readJson(store, "tokenizer.json", tokenizerSchema);
  if (whole) {
    const merges = whole.model.merges.map((merge) => (Array.isArray(merge) ? merge.join(" ") : merge));
    return { vocab: whole.model.vocab, merges, added: whole.added_tokens };
  }
  const vocab = await readJson(store, "vocab.json", vocabSchema);
  const merges = (await store.text("merges.txt"))
    ?.split(/\r?\n/)
    .filter((line) => line && !line.startsWith("#version"));
  return vocab && merges && { vocab, merges, added: [] };
}
