/** Phi-3 (Abdin et al., 2024) and Phi-4-mini: Llama's network with fused tensors, and heads that may turn only in part. */
import { z } from "zod";
import { chatModel } from "./chat.js";
import { type Family, positiveSize } from "./family.js";
import { llamaNetwork, llamaSchema } from "./llama.js";
import { ropeParameters } from "./rotary.js";

/** Its earlier configs call longrope by two other names. */
function withLongrope(scaling: unknown): unknown {
  const { type } = Object(scaling) as { type?: string };
  return type === "su" || type === "yarn" ? { ...(scaling as object), type: "longrope" } : scaling;
}

const configSchema = llamaSchema.extend({
  rms_norm_eps: z.number().default(1e-5),
  original_max_position_embeddings: positiveSize.default(4096),
  partial_rotary_factor: z.number().positive().max(1).default(1),
  rope_scaling: z.preprocess(withLongrope, ropeParameters).optional(),
  sliding_window: positiveSize.nullish(),
});

export const phi: Family = {
  types: ["phi3"],
  describe(model) {
    const config = model.config(configSchema);
    const rotaryShare = config.rope_parameters?.partial_rotary_factor ?? config.partial_rotary_factor;
    const variant = { fused: true, rotaryShare, window: { size: config.sliding_window } };
    return chatModel(model, llamaNetwork(model.name, config, variant), config);
  },
};
