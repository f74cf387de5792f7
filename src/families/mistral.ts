/** Mistral (Jiang et al., 2023): Llama's network with a sliding window, which no flag switches on. */
import { chatModel } from "./chat.js";
import { type Family, positiveSize } from "./family.js";
import { layerTypes, llamaNetwork, llamaSchema } from "./llama.js";

const configSchema = llamaSchema.extend({
  num_key_value_heads: positiveSize.nullable().default(8),
  sliding_window: positiveSize.nullable().default(4096),
  /** Ministral's layers take turns. */
  layer_types: layerTypes,
});

export const mistral: Family = {
  types: ["mistral"],
  describe(model) {
    const config = model.config(configSchema);
    const layers = (index: number): boolean => config.layer_types?.[index] !== "full_attention";
    const window = { size: config.sliding_window, layers };
    return chatModel(model, llamaNetwork(model.name, config, { window }), config);
  },
};
