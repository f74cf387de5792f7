/** What config.json and generation_config.json say, in the engine's terms. */
import { z } from "zod";
import type { Search, Shape } from "../engine/addon.js";
import { SumscopeError } from "../errors.js";
import { readJson, type Store } from "./store.js";

const size = z.int().positive();
const id = z.preprocess(
  (value) => (Array.isArray(value) && value.length === 1 ? (value[0] as unknown) : value),
  z.int().nonnegative().nullish(),
);

const architectureSchema = z
  .object({
    vocab_size: size,
    max_position_embeddings: size.default(1024),
    d_model: size,
    encoder_layers: size,
    encoder_attention_heads: size,
    encoder_ffn_dim: size,
    decoder_layers: size,
    decoder_attention_heads: size,
    decoder_ffn_dim: size,
    activation_function: z
      .enum(["gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh", "relu"])
      .default("gelu"),
    scale_embedding: z.boolean().default(false),
    tie_word_embeddings: z.boolean().default(true),
  })
  .refine((c) => c.d_model % c.encoder_attention_heads === 0 && c.d_model % c.decoder_attention_heads === 0, {
    path: ["d_model"],
    error: "must be a multiple of the number of heads",
  });

const generationSchema = z.looseObject({
  num_beams: size.nullish(),
  min_length: z.int().nonnegative().nullish(),
  max_length: size.nullish(),
  min_new_tokens: z.int().nonnegative().nullish(),
  max_new_tokens: size.nullish(),
  no_repeat_ngram_size: z.int().nonnegative().nullish(),
  length_penalty: z.number().nullish(),
  repetition_penalty: z.number().positive().nullish(),
  early_stopping: z.union([z.boolean(), z.literal("never")]).nullish(),
  decoder_start_token_id: id,
  bos_token_id: id,
  eos_token_id: id,
  forced_bos_token_id: id,
  forced_eos_token_id: id,
});

// Settings that would change the search in transformers, and that ours does not have.
const UNSUPPORTED = [
  "bad_words_ids",
  "begin_suppress_tokens",
  "diversity_penalty",
  "encoder_no_repeat_ngram_size",
  "exponential_decay_length_penalty",
  "force_words_ids",
  "renormalize_logits",
  "sequence_bias",
  "suppress_tokens",
];

export interface Config {
  shape: Shape;
  /** Whether the output layer is the embedding. */
  tied: boolean;
  search: Search;
  /** Generation settings that we cannot follow. Supplied summaries do not need them. */
  unsupported: string[];
}

export async function readConfig(store: Store): Promise<Config> {
  const kind = await readJson(store, "config.json", z.object({ model_type: z.string().optional() }));
  if (kind?.model_type !== "bart") {
    const found = kind ? `its config.json has the model_type ${kind.model_type}` : "it has no config.json";
    throw new SumscopeError("INVALID_MODEL", `${store.name} is not a BART model: ${found}.`);
  }
  const c = (await readJson(store, "config.json", architectureSchema))!;
  const shape: Shape = {
    vocabulary: c.vocab_size,
    positions: c.max_position_embeddings,
    width: c.d_model,
    encoder: { layers: c.encoder_layers, heads: c.encoder_attention_heads, inner: c.encoder_ffn_dim },
    decoder: { layers: c.decoder_layers, heads: c.decoder_attention_heads, inner: c.decoder_ffn_dim },
    embeddingScale: c.scale_embedding ? Math.sqrt(c.d_model) : 1,
    activation: c.activation_function,
  };

  // As in transformers, a generation_config.json replaces config.json's settings, and BART's own defaults.
  const g = (await readJson(store, "generation_config.json", generationSchema)) ?? {
    decoder_start_token_id: 2,
    forced_eos_token_id: 2,
    ...(await readJson(store, "config.json", generationSchema)),
  };
  // transformers takes its default of 20 to mean new tokens, so the start token comes on top.
  const maxLength = g.max_new_tokens
    ? g.max_new_tokens + 1
    : (g.max_length ?? 20) === 20
      ? 21
      : g.max_length!;
  const search: Search = {
    beams: g.num_beams ?? 1,
    minLength: g.min_new_tokens ? g.min_new_tokens + 1 : (g.min_length ?? 0),
    maxLength: Math.min(maxLength, shape.positions),
    noRepeatNgram: g.no_repeat_ngram_size ?? 0,
    lengthPenalty: g.length_penalty ?? 1,
    repetitionPenalty: g.repetition_penalty ?? 1,
    stop: g.early_stopping === "never" ? "impossible" : g.early_stopping ? "full" : "unlikely",
    start: g.decoder_start_token_id ?? g.bos_token_id ?? 2,
    end: g.eos_token_id ?? 2,
    forcedFirst: g.forced_bos_token_id ?? undefined,
    forcedLast: g.forced_eos_token_id ?? undefined,
  };
  const unsupported = UNSUPPORTED.filter((name) => g[name] && JSON.stringify(g[name]) !== "[]");
  return { shape, tied: c.tie_word_embeddings, search, unsupported };
}
