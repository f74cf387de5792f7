/** PEGASUS (Zhang et al., 2020): BART's network with its norms first and with fixed positions. */
import { z } from "zod";
import { bartNetwork, masking } from "./bart.js";
import { type Family, frameBetween, requireToken } from "./family.js";

export const pegasus: Family = {
  types: ["pegasus"],
  describe(model) {
    const network = bartNetwork(model, { normFirst: true, embeddingNorm: false, learnedPositions: false });
    const eos = requireToken(model, "</s>");
    const { decoder_start_token_id: start } = model.config(
      z.object({ decoder_start_token_id: z.int().default(0) }),
    );
    const maskToken = model.tokenizer.settings.roles.mask_token ?? "<mask_2>";
    return {
      ...network,
      ...masking(model, network.shape, maskToken, (mask) => ({
        head: [],
        tail: [mask, eos],
        opening: [start],
      })),
      generation: { decoder_start_token_id: 0, eos_token_id: 1, forced_eos_token_id: 1 },
      defaults: { lm: "google/pegasus-large", maxSourceTokens: network.shape.positions },
      frame: (before, after) => frameBetween(model, [[], [eos]], before.trimEnd(), after),
      overflowsFp16: true,
    };
  },
};
