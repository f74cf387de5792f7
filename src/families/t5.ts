/** T5 (Raffel et al., 2020), T5 1.1 and Flan-T5. */
import { z } from "zod";
import type { EncoderDecoderShape, Row } from "../engine/addon.js";
import type { Tokenizer } from "../text/tokenizer.js";
import {
  type Description,
  embeddings,
  type Family,
  fillingRows,
  type ModelFiles,
  requireTokenId,
  positiveSize,
  type TensorSpec,
} from "./family.js";

export const t5Schema = z.object({
  vocab_size: positiveSize,
  d_model: positiveSize,
  d_kv: positiveSize.default(64),
  d_ff: positiveSize,
  num_layers: positiveSize,
  num_decoder_layers: positiveSize.nullish(),
  num_heads: positiveSize,
  relative_attention_num_buckets: positiveSize.min(4).default(32),
  relative_attention_max_distance: positiveSize.default(128),
  layer_norm_epsilon: z.number().default(1e-6),
  feed_forward_proj: z.enum(["relu", "gelu", "gated-gelu", "gated-relu"]).default("relu"),
  dense_act_fn: z.enum(["relu", "gelu", "gelu_new", "gelu_pytorch_tanh"]).optional(),
  tie_word_embeddings: z.boolean().default(true),
  /** From transformers 5 on, whose configs always say tied. */
  scale_decoder_outputs: z.boolean().optional(),
  decoder_start_token_id: z.int().nullish(),
  n_positions: positiveSize.default(512),
  task_specific_params: z
    .object({ summarization: z.object({ max_length: positiveSize.optional() }).optional() })
    .nullish(),
});

/** Relative positions set no limit of their own. This is one that the memory of a search can bear. */
const POSITIONS = 16_384;
/** LM∅ reads the summary so far for each of its tokens, so the work grows with the square of its length. */
const LONGEST_SUMMARY = 1024;

export const t5: Family = {
  types: ["t5"],
  describe: (model) => describeT5(model, model.config(t5Schema)),
};

export function describeT5(model: ModelFiles, config: z.infer<typeof t5Schema>): Description {
  const gated = config.feed_forward_proj.startsWith("gated-");
  const stack = {
    heads: config.num_heads,
    keyHeads: config.num_heads,
    headWidth: config.d_kv,
    inner: config.d_ff,
    gated,
    biased: true,
  };
  const shape: EncoderDecoderShape = {
    kind: "encoder-decoder",
    vocabulary: config.vocab_size,
    positions: POSITIONS,
    width: config.d_model,
    encoder: { ...stack, layers: config.num_layers },
    decoder: { ...stack, layers: config.num_decoder_layers ?? config.num_layers },
    shortPrefix: 2,
  };
  const settings = {
    heads: config.num_heads,
    reach: config.relative_attention_max_distance,
    epsilon: config.layer_norm_epsilon,
    gated,
    activation:
      config.dense_act_fn ?? config.feed_forward_proj.replace("gated-gelu", "gelu_new").replace("gated-", ""),
    output_scale: (config.scale_decoder_outputs ?? config.tie_word_embeddings) ? shape.width ** -0.5 : 1,
  };

  const [pad, eos] = ["<pad>", "</s>"].map((spelling) => requireTokenId(model, spelling));
  const sentinels = sentinelsOf(model.tokenizer).filter((id) => id < shape.vocabulary);
  // Pre-training taught it to write what belongs in a sentinel's place, after that sentinel.
  const filling = {
    head: [],
    tail: [sentinels[0], eos],
    opening: [config.decoder_start_token_id ?? pad, sentinels[0]],
  };
  const continuing = (summary: readonly number[]): Row => ({
    source: Int32Array.of(eos),
    prefix: Int32Array.of(filling.opening[0], ...summary.slice(0, -1)),
    positions: Int32Array.from(summary.keys()),
    tokens: Int32Array.from(summary),
  });
  const summaryLength = config.task_specific_params?.summarization?.max_length;
  return {
    architecture: { name: "t5", settings },
    shape,
    tensors: [
      ...embeddings(shape, config.tie_word_embeddings),
      ...layerTensors(shape, config.relative_attention_num_buckets),
    ],
    generation: { eos_token_id: eos, decoder_start_token_id: pad },
    newTokens: summaryLength && summaryLength - 1,
    defaults: { lm: "google-t5/t5-base", prompt: "summarize: {text}", maxSourceTokens: config.n_positions },
    wrap: (sides) => ({ first: [], ...sides, last: [eos] }),
    filler: pad,
    comparable: Math.min(shape.vocabulary, ...sentinels),
    languageRows: sentinels.length > 0 ? (summary) => [fillingRows(summary, filling, false)] : undefined,
    continuingRows: (summary) => [{ row: continuing(summary) }],
    notLanguageModel: "has no <extra_id_0>, which LM∅ must fill",
    longestSummary: LONGEST_SUMMARY,
    overflowsFp16: true,
  };
}

/** mT5's begin with a space. */
function sentinelsOf(tokenizer: Tokenizer): number[] {
  const space = tokenizer.idOf("▁<extra_id_0>") === undefined ? "" : "▁";
  const ids: number[] = [];
  for (let id; (id = tokenizer.idOf(`${space}<extra_id_${ids.length}>`)) !== undefined;) ids.push(id);
  return ids;
}

function* layerTensors(shape: EncoderDecoderShape, buckets: number): Generator<TensorSpec> {
  const { width } = shape;
  const weight = (name: string, ...shape: number[]): TensorSpec => ({ name: `${name}.weight`, shape });
  for (const stack of ["encoder", "decoder"] as const) {
    const { layers, heads, headWidth, inner, gated } = shape[stack];
    yield weight(`${stack}.block.0.layer.0.SelfAttention.relative_attention_bias`, buckets, heads);
    yield weight(`${stack}.final_layer_norm`, width);
    const attentions = stack === "encoder" ? ["SelfAttention"] : ["SelfAttention", "EncDecAttention"];
    for (let index = 0; index < layers; index++) {
      const block = (place: number): string => `${stack}.block.${index}.layer.${place}`;
      for (const [place, attention] of attentions.entries()) {
        for (const part of ["q", "k", "v"])
          yield weight(`${block(place)}.${attention}.${part}`, heads * headWidth, width);
        yield weight(`${block(place)}.${attention}.o`, width, heads * headWidth);
        yield weight(`${block(place)}.layer_norm`, width);
      }
      const last = block(attentions.length);
      for (const part of gated ? ["wi_0", "wi_1"] : ["wi"])
        yield weight(`${last}.DenseReluDense.${part}`, inner, width);
      yield weight(`${last}.DenseReluDense.wo`, width, inner);
      yield weight(`${last}.layer_norm`, width);
    }
  }
}
