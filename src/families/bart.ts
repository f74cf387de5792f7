/** BART (Lewis et al., 2020). */
import { z } from "zod";
import type { EncoderDecoderShape, Shape, Stack } from "../engine/addon.js";
import type { Frame } from "../engine/scorer.js";
import {
  type Classifier,
  type Description,
  embeddings,
  type Family,
  fillingRows,
  type ModelFiles,
  requireTokenId,
  positiveSize,
  type TensorSpec,
  type Writing,
} from "./family.js";

export const bart: Family = {
  types: ["bart"],
  describe(model) {
    const network = bartNetwork(model, { normFirst: false, embeddingNorm: true, learnedPositions: true });
    const [bos, eos] = ["<s>", "</s>"].map((spelling) => requireTokenId(model, spelling));
    const config = model.config(
      z.object({
        force_bos_token_to_be_generated: z.boolean().nullish(),
        decoder_start_token_id: z.int().nullish(),
      }),
    );
    const generation = {
      bos_token_id: 0,
      eos_token_id: 2,
      decoder_start_token_id: 2,
      forced_eos_token_id: 2,
    };
    const opening = [config.decoder_start_token_id ?? eos, bos];
    return {
      ...network,
      ...masking(model, network.shape, (mask) => ({ head: [bos], tail: [mask, eos], opening })),
      generation: config.force_bos_token_to_be_generated
        ? { ...generation, forced_bos_token_id: bos }
        : generation,
      defaults: { lm: "facebook/bart-base", maxSourceTokens: network.shape.positions },
      wrap: (sides) => ({ first: [bos], ...sides, last: [eos] }),
      bos,
      classifier: () => classifierOf(model, network, { bos, eos, start: opening[0] }),
    };
  },
};

/** Both stacks read the pair, and a head of two layers takes the place of the output layer. */
function classifierOf(
  model: ModelFiles,
  { shape, tensors }: Pick<Description, "shape" | "tensors">,
  { bos, eos, start }: Record<"bos" | "eos" | "start", number>,
): Classifier {
  const { id2label } = model.config(z.object({ id2label: z.record(z.string(), z.string()).default({}) }));
  const labels = Object.values(id2label);
  const { width } = shape;
  const head: TensorSpec[] = [
    { name: "classification_head.dense.weight", shape: [width, width] },
    { name: "classification_head.dense.bias", shape: [width] },
    { name: "classification_head.out_proj.weight", shape: [labels.length, width] },
    { name: "classification_head.out_proj.bias", shape: [labels.length] },
  ];
  return {
    labels,
    shape: { ...shape, labels: labels.length },
    tensors: [
      ...tensors.filter(({ name }) => !["lm_head.weight", "final_logits_bias"].includes(name)),
      ...head,
    ],
    rowOf(first, second) {
      const pair = [bos, ...first, eos, eos, ...second];
      return { source: Int32Array.of(...pair, eos), prefix: Int32Array.of(start, ...pair) };
    },
  };
}

/**
 * What follows from a mask token. Published summarizers have no embedding for theirs, so they are masked with `<pad>`,
 * and cannot be LM∅: given an empty source, a pre-trained model just stops, so it is asked to fill a mask instead.
 */
export function masking(
  model: ModelFiles,
  shape: Shape,
  frameOf: (mask: number, written: Writing) => Frame,
): Pick<Description, "filler" | "languageRows" | "notLanguageModel"> {
  const mask = model.tokenizer.idOf("<mask>");
  if (mask === undefined || mask >= shape.vocabulary) {
    return {
      filler: requireTokenId(model, "<pad>"),
      notLanguageModel: "has no <mask>, which LM∅ must fill",
    };
  }
  return {
    filler: mask,
    languageRows: (summary, written) => [fillingRows(summary, frameOf(mask, written), true)],
  };
}

const configSchema = z
  .object({
    vocab_size: positiveSize,
    max_position_embeddings: positiveSize.default(1024),
    d_model: positiveSize,
    encoder_layers: positiveSize,
    encoder_attention_heads: positiveSize,
    encoder_ffn_dim: positiveSize,
    decoder_layers: positiveSize,
    decoder_attention_heads: positiveSize,
    decoder_ffn_dim: positiveSize,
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

/** The ways in which the users of bart.jit differ. */
interface Variant {
  /** Norms stand before each block and at the end, not after each block. */
  normFirst: boolean;
  embeddingNorm: boolean;
  learnedPositions: boolean;
}

export function bartNetwork(
  model: ModelFiles,
  variant: Variant,
): Pick<Description, "architecture" | "shape" | "tensors"> {
  const config = model.config(configSchema);
  const width = config.d_model;
  const stack = (name: "encoder" | "decoder"): Stack => {
    const heads = config[`${name}_attention_heads`];
    const [layers, inner] = [config[`${name}_layers`], config[`${name}_ffn_dim`]];
    return { layers, heads, keyHeads: heads, headWidth: width / heads, inner, gated: false };
  };
  const shape: EncoderDecoderShape = {
    kind: "encoder-decoder",
    vocabulary: config.vocab_size,
    positions: config.max_position_embeddings,
    width,
    encoder: stack("encoder"),
    decoder: stack("decoder"),
  };
  const settings = {
    encoder_heads: shape.encoder.heads,
    decoder_heads: shape.decoder.heads,
    embedding_scale: config.scale_embedding ? Math.sqrt(width) : 1,
    activation: config.activation_function,
    norm_first: variant.normFirst,
    embedding_norm: variant.embeddingNorm,
  };
  const tensors = [...embeddings(shape, config.tie_word_embeddings), ...layerTensors(shape, variant)];
  return { architecture: { name: "bart", settings }, shape, tensors };
}

function* layerTensors(shape: EncoderDecoderShape, variant: Variant): Generator<TensorSpec> {
  const { width } = shape;
  function* affine(name: string, ...sizes: number[]): Generator<TensorSpec> {
    yield { name: `${name}.weight`, shape: sizes };
    yield { name: `${name}.bias`, shape: [sizes[0]] };
  }

  yield { name: "final_logits_bias", shape: [1, shape.vocabulary], optional: true };
  for (const stack of ["encoder", "decoder"] as const) {
    if (variant.learnedPositions)
      yield { name: `${stack}.embed_positions.weight`, shape: [shape.positions + 2, width] };
    if (variant.embeddingNorm) yield* affine(`${stack}.layernorm_embedding`, width);
    if (variant.normFirst) yield* affine(`${stack}.layer_norm`, width);
    for (let index = 0; index < shape[stack].layers; index++) {
      const layer = `${stack}.layers.${index}`;
      for (const attention of stack === "encoder" ? ["self_attn"] : ["self_attn", "encoder_attn"]) {
        for (const part of ["q", "k", "v", "out"])
          yield* affine(`${layer}.${attention}.${part}_proj`, width, width);
        yield* affine(`${layer}.${attention}_layer_norm`, width);
      }
      yield* affine(`${layer}.fc1`, shape[stack].inner, width);
      yield* affine(`${layer}.fc2`, width, shape[stack].inner);
      yield* affine(`${layer}.final_layer_norm`, width);
    }
  }
}
