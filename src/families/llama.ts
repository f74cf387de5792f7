/** Llama 2 and 3, and SmolLM2. Other families build on its network. */
import { z } from "zod";
import type { Shape } from "../engine/addon.js";
import { chatModel, type ChatNetwork } from "./chat.js";
import { type Family, misconfigured, positiveSize, type TensorSpec } from "./family.js";
import { type Rotary, rotaryOf, rotarySchema } from "./rotary.js";

const id = z.int().nonnegative();
export const tokenIds = z.union([id.transform((one) => [one]), z.array(id)]);
export const layerTypes = z.array(z.enum(["full_attention", "sliding_attention"])).nullish();

/** Each family overrides the defaults in which its config class differs. */
export const llamaSchema = rotarySchema.extend({
  vocab_size: positiveSize,
  hidden_size: positiveSize,
  intermediate_size: positiveSize,
  num_hidden_layers: positiveSize,
  num_attention_heads: positiveSize,
  num_key_value_heads: positiveSize.nullish(),
  head_dim: positiveSize.nullish(),
  hidden_act: z.literal("silu").default("silu"),
  rms_norm_eps: z.number().default(1e-6),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(false),
  bos_token_id: id.nullish(),
  eos_token_id: tokenIds.nullish(),
});
type Config = Omit<z.infer<typeof llamaSchema>, "hidden_act">;

export const llama: Family = {
  types: ["llama"],
  describe(model) {
    const config = model.config(llamaSchema);
    return chatModel(model, llamaNetwork(model.name, config), config);
  },
};

/** The ways in which the users of llama.jit differ. */
interface Variant {
  /** Whether queries, keys and values have biases, where the output of attention has none. */
  inputBiases?: boolean;
  headNorms?: boolean;
  /** Whether each block's output has a norm of its own. */
  outputNorms?: boolean;
  /** Whether a checkpoint stores queries, keys and values as one tensor, and the gate and its values as another. */
  fused?: boolean;
  /** The share of a head that is rotated. */
  rotaryShare?: number;
  /** `layers` tells which layers have it. Default: all. They may have rotary settings of their own. */
  window?: { size?: number | null; layers?: (index: number) => boolean; rotary?: Rotary };
  /** The script's settings, in place of Llama's. */
  settings?: ChatNetwork["architecture"]["settings"];
}

export function llamaNetwork(name: string, config: Config, variant: Variant = {}): ChatNetwork {
  const { num_hidden_layers: layers, num_attention_heads: heads } = config;
  const keyHeads = config.num_key_value_heads ?? heads;
  if (heads % keyHeads !== 0) misconfigured(name, "num_key_value_heads must divide the number of heads");
  const headWidth = config.head_dim ?? Math.floor(config.hidden_size / heads);
  const { window, rotaryShare = 1 } = variant;
  const windowed = Array.from(
    { length: layers },
    (_, index) => window?.size && (window.layers?.(index) ?? true),
  );
  const shape: Shape = {
    kind: "decoder-only",
    vocabulary: config.vocab_size,
    positions: config.max_position_embeddings,
    width: config.hidden_size,
    decoder: {
      layers,
      heads,
      keyHeads,
      headWidth,
      inner: config.intermediate_size,
      gated: true,
      window: windowed.every(Boolean) ? window!.size! : undefined,
    },
  };

  if ((config.rope_parameters?.partial_rotary_factor ?? rotaryShare) !== rotaryShare)
    misconfigured(
      name,
      "its family applies rotary embeddings to whole heads, but it has a partial_rotary_factor",
    );
  const rotaries = [config, window?.rotary ?? []]
    .flat()
    .map((rotary) => rotaryOf(name, rotary, Math.floor(headWidth * rotaryShare)));
  const settings = {
    head_width: headWidth,
    head_norms: variant.headNorms ?? false,
    output_norms: variant.outputNorms ?? false,
    norms_add_one: false,
    epsilon: config.rms_norm_eps,
    activation: "silu",
    embedding_scale: 1,
    attention_scale: headWidth ** -0.5,
    frequencies: Float32Array.from(rotaries.flatMap(({ frequencies }) => [...frequencies])),
    rotary_scales: Float32Array.from(rotaries, ({ scale }) => scale),
    window: window?.size ?? 0,
    windowed: windowed.map((has) => (has ? "1" : "0")).join(""),
    ...variant.settings,
  };
  const tensors = [...tensorsOf(shape, config, variant)];
  return { architecture: { name: "llama", settings }, shape, tensors, lacks: rotaries[0].lacks };
}

function* tensorsOf(
  { vocabulary, width, decoder }: Shape,
  config: Config,
  variant: Variant,
): Generator<TensorSpec> {
  function* linear(name: string, biased: boolean, ...shape: number[]): Generator<TensorSpec> {
    yield { name: `${name}.weight`, shape };
    if (biased) yield { name: `${name}.bias`, shape: [shape[0]] };
  }
  /** Layers that read one input, with the size of each one's output. */
  function* linears(
    block: string,
    fusedName: string,
    biased: boolean,
    outputs: Record<string, number>,
  ): Generator<TensorSpec> {
    const fused = {
      name: `${block}.${fusedName}_proj.weight`,
      shape: [Object.values(outputs).reduce((a, b) => a + b), width],
    };
    let firstRow = 0;
    for (const [part, rows] of Object.entries(outputs)) {
      const name = `${block}.${part}_proj`;
      if (variant.fused)
        yield { name: `${name}.weight`, shape: [rows, width], within: { ...fused, firstRow } };
      else yield* linear(name, biased, rows, width);
      firstRow += rows;
    }
  }

  const tied = config.tie_word_embeddings ? ["embed_tokens.weight", "lm_head.weight"] : [];
  for (const name of ["embed_tokens.weight", "lm_head.weight"])
    yield { name, shape: [vocabulary, width], aliases: tied };
  yield { name: "norm.weight", shape: [width] };

  const { headWidth, inner } = decoder;
  const [q, k] = [decoder.heads * headWidth, decoder.keyHeads * headWidth];
  const { inputBiases = false, headNorms, outputNorms } = variant;
  const norms = ["input", "post_attention", ...(outputNorms ? ["pre_feedforward", "post_feedforward"] : [])];
  for (let index = 0; index < decoder.layers; index++) {
    const [layer, attention] = [`layers.${index}`, `layers.${index}.self_attn`];
    yield* linears(attention, "qkv", inputBiases || config.attention_bias, { q, k, v: k });
    yield* linear(`${attention}.o_proj`, !inputBiases && config.attention_bias, width, q);
    yield* linears(`${layer}.mlp`, "gate_up", config.mlp_bias, { gate: inner, up: inner });
    yield* linear(`${layer}.mlp.down_proj`, config.mlp_bias, width, inner);
    for (const norm of norms) yield { name: `${layer}.${norm}_layernorm.weight`, shape: [width] };
    for (const part of headNorms ? ["q", "k"] : [])
      yield { name: `${attention}.${part}_norm.weight`, shape: [headWidth] };
  }
}
