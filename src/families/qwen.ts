/** Qwen2 and Qwen3: Llama's network, the first with biases and the second with norms on its heads. */
import { z } from "zod";
import { chatModel } from "./chat.js";
import { type Family, positiveSize } from "./family.js";
import { layerTypes, llamaNetwork, llamaSchema } from "./llama.js";

const configSchema = llamaSchema.extend({
  model_type: z.string(),
  use_sliding_window: z.boolean().default(false),
  sliding_window: positiveSize.nullable().default(4096),
  /** Despite its name, the layers after so many have the window. */
  max_window_layers: z.int().default(28),
  layer_types: layerTypes,
});

export const qwen: Family = {
  types: ["qwen2", "qwen3"],
  describe(model) {
    const config = model.config(configSchema);
    const { layer_types: types, max_window_layers, use_sliding_window, sliding_window } = config;
    const third = config.model_type === "qwen3";
    if (third) config.head_dim ??= 128;
    const layers = (index: number): boolean =>
      types ? types[index] === "sliding_attention" : index >= max_window_layers;
    const window = use_sliding_window ? { size: sliding_window, layers } : undefined;
    return chatModel(
      model,
      llamaNetwork(model.name, config, { inputBiases: !third, headNorms: third, window }),
      config,
    );
  },
};
