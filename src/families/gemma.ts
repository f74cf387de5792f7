/** Gemma 3 (Gemma Team, 2025), alone or as the text model of a multimodal checkpoint. Most layers have a window. */
import { z } from "zod";
import { chatModel } from "./chat.js";
import { type Family, positiveSize } from "./family.js";
import { layerTypes, llamaNetwork, llamaSchema, tokenIds } from "./llama.js";
import { ropeParameters } from "./rotary.js";

const lacking = "sumscope does not have this setting";

/** A multimodal checkpoint's config leaves out all that has its default. */
const textSchema = llamaSchema.omit({ hidden_act: true }).extend({
  vocab_size: positiveSize.default(262_208),
  hidden_size: positiveSize.default(2304),
  intermediate_size: positiveSize.default(9216),
  num_hidden_layers: positiveSize.default(26),
  num_attention_heads: positiveSize.default(8),
  num_key_value_heads: positiveSize.default(4),
  head_dim: positiveSize.default(256),
  max_position_embeddings: positiveSize.default(131_072),
  hidden_activation: z.literal("gelu_pytorch_tanh").optional(),
  tie_word_embeddings: z.boolean().default(true),
  bos_token_id: z.int().nullable().default(2),
  eos_token_id: tokenIds.nullable().default([1]),
  query_pre_attn_scalar: z.number().positive().default(256),
  rope_theta: z.number().positive().default(1e6),
  rope_local_base_freq: z.number().positive().default(1e4),
  /** From transformers 5 on, for the settings above. */
  rope_parameters: z
    .strictObject({ full_attention: ropeParameters, sliding_attention: ropeParameters })
    .nullish(),
  sliding_window: positiveSize.default(4096),
  sliding_window_pattern: positiveSize.default(6),
  layer_types: layerTypes,
  attn_logit_softcapping: z.null(lacking).optional(),
  final_logit_softcapping: z.null(lacking).optional(),
  use_bidirectional_attention: z.literal(false, lacking).nullish(),
});

export const gemma: Family = {
  types: ["gemma3_text", "gemma3"],
  async describe(model) {
    const text =
      model.config(z.object({ text_config: textSchema.optional() })).text_config ?? model.config(textSchema);
    const { layer_types: types, rope_parameters: ropes, max_position_embeddings } = text;
    const config = { ...text, rope_parameters: ropes?.full_attention };
    const network = llamaNetwork(model.name, config, {
      headNorms: true,
      outputNorms: true,
      window: {
        size: text.sliding_window,
        layers: (index) =>
          types ? types[index] === "sliding_attention" : (index + 1) % text.sliding_window_pattern > 0,
        rotary: {
          max_position_embeddings,
          rope_theta: text.rope_local_base_freq,
          rope_parameters: ropes?.sliding_attention,
        },
      },
      settings: {
        norms_add_one: true,
        activation: "gelu_pytorch_tanh",
        embedding_scale: Math.sqrt(text.hidden_size),
        attention_scale: text.query_pre_attn_scalar ** -0.5,
      },
    });
    return { ...(await chatModel(model, network, config)), overflowsFp16: true };
  },
};
