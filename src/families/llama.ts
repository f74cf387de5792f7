/** Chat models and their bases, with Llama's architecture: Llama 3, SmolLM2, Qwen2 and Qwen3. */
import { z } from "zod";
import type { Shape } from "../engine/addon.js";
import { chatModel } from "./chat.js";
import { type Description, type Family, size, type TensorSpec } from "./family.js";
import { rotaryOf, rotarySchema } from "./rotary.js";

const id = z.int().nonnegative();
const configSchema = rotarySchema
  .extend({
    model_type: z.string(),
    vocab_size: size,
    hidden_size: size,
    intermediate_size: size,
    num_hidden_layers: size,
    num_attention_heads: size,
    num_key_value_heads: size.nullish(),
    head_dim: size.nullish(),
    hidden_act: z.literal("silu").default("silu"),
    rms_norm_eps: z.number().default(1e-6),
    attention_bias: z.boolean().default(false),
    mlp_bias: z.boolean().default(false),
    tie_word_embeddings: z.boolean().default(false),
    bos_token_id: id.nullish(),
    eos_token_id: z.union([id.transform((one) => [one]), z.array(id)]).nullish(),
    use_sliding_window: z.boolean().default(false),
    sliding_window: size.nullish(),
    max_window_layers: id.default(28),
    layer_types: z.array(z.string()).nullish(),
  })
  .refine((c) => c.num_attention_heads % (c.num_key_value_heads ?? 1) === 0, {
    path: ["num_key_value_heads"],
    error: "must divide the number of heads",
  });
type Config = z.infer<typeof configSchema>;

export const llama: Family = {
  types: ["llama", "qwen2", "qwen3"],
  describe(model) {
    const config = model.config(configSchema);
    const heads = config.num_attention_heads;
    const decoder = {
      layers: config.num_hidden_layers,
      heads,
      keyHeads: config.num_key_value_heads ?? heads,
      headWidth:
        config.head_dim ?? (config.model_type === "qwen3" ? 128 : Math.floor(config.hidden_size / heads)),
      inner: config.intermediate_size,
      gated: true,
    };
    const shape: Shape = {
      kind: "decoder-only",
      vocabulary: config.vocab_size,
      positions: config.max_position_embeddings,
      width: config.hidden_size,
      decoder,
    };
    const { frequencies, scale } = rotaryOf(config, decoder.headWidth);
    const settings = {
      head_width: decoder.headWidth,
      head_norms: config.model_type === "qwen3",
      epsilon: config.rms_norm_eps,
      frequencies,
      rotary_scale: scale,
    };
    const network = {
      architecture: { name: "llama", settings },
      shape,
      tensors: [...tensorsOf(shape, config)],
    };
    return chatModel(model, { ...network, lacks: slidingWindow(config) }, config);
  },
};

/** A window changes nothing for an input that fits in it. */
function slidingWindow(config: Config): Description["lacks"] {
  const used =
    config.layer_types?.includes("sliding_attention") ?? config.max_window_layers < config.num_hidden_layers;
  if (config.use_sliding_window && used)
    return { setting: "sliding_window", beyond: config.sliding_window ?? 4096 };
}

function* tensorsOf({ vocabulary, width, decoder }: Shape, config: Config): Generator<TensorSpec> {
  function* linear(name: string, biased: boolean, ...shape: number[]): Generator<TensorSpec> {
    yield { name: `${name}.weight`, shape };
    if (biased) yield { name: `${name}.bias`, shape: [shape[0]] };
  }

  const tied = config.tie_word_embeddings ? ["embed_tokens.weight", "lm_head.weight"] : [];
  for (const name of ["embed_tokens.weight", "lm_head.weight"])
    yield { name, shape: [vocabulary, width], aliases: tied };
  yield { name: "norm.weight", shape: [width] };

  const { heads, keyHeads, headWidth, inner } = decoder;
  const qwen2 = config.model_type === "qwen2";
  for (let index = 0; index < decoder.layers; index++) {
    const layer = `layers.${index}`;
    for (const [part, count] of [
      ["q", heads],
      ["k", keyHeads],
      ["v", keyHeads],
    ] as const) {
      yield* linear(
        `${layer}.self_attn.${part}_proj`,
        qwen2 || config.attention_bias,
        count * headWidth,
        width,
      );
    }
    yield* linear(`${layer}.self_attn.o_proj`, !qwen2 && config.attention_bias, width, heads * headWidth);
    for (const part of ["gate", "up"])
      yield* linear(`${layer}.mlp.${part}_proj`, config.mlp_bias, inner, width);
    yield* linear(`${layer}.mlp.down_proj`, config.mlp_bias, width, inner);
    for (const norm of ["input", "post_attention"])
      yield { name: `${layer}.${norm}_layernorm.weight`, shape: [width] };
    if (config.model_type !== "qwen3") continue;
    for (const part of ["q", "k"])
      yield { name: `${layer}.self_attn.${part}_norm.weight`, shape: [headWidth] };
  }
}
