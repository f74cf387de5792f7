/** PEGASUS (Zhang et al., 2020): BART's network with its norms first and with fixed positions. */
import { z } from "zod";
import type { Row } from "../engine/addon.js";
import { bartNetwork } from "./bart.js";
import { type Family, requireTokenId } from "./family.js";

export const pegasus: Family = {
  types: ["pegasus"],
  describe(model) {
    const network = bartNetwork(model, { normFirst: true, embeddingNorm: false, learnedPositions: false });
    const [pad, eos] = ["<pad>", "</s>"].map((spelling) => requireTokenId(model, spelling));
    const { decoder_start_token_id: start } = model.config(
      z.object({ decoder_start_token_id: z.int().default(0) }),
    );
    const mask = model.tokenizer.idOf("<mask_1>");
    const lineBreak = model.tokenizer.idOf("<n>") === undefined ? undefined : "<n>";

    // Pre-training taught it to write a missing sentence. The released models never saw <mask_2>, the mask of words.
    const sentenceRow = (finished: readonly number[], sentence: readonly number[]): Row => ({
      source: Int32Array.of(...finished, mask!, eos),
      prefix: Int32Array.of(start, ...sentence.slice(0, -1)),
      positions: Int32Array.from(sentence.keys()),
      tokens: Int32Array.from(sentence),
    });
    return {
      ...network,
      filler: pad,
      languageRows:
        mask === undefined
          ? undefined
          : (summary, { sentenceStarts }) =>
              sentenceStarts.map((from, i) => ({
                row: sentenceRow(summary.slice(0, from), summary.slice(from, sentenceStarts[i + 1])),
              })),
      notLanguageModel: "has no <mask_1>, which LM∅ must fill",
      generation: { decoder_start_token_id: 0, eos_token_id: 1, forced_eos_token_id: 1 },
      defaults: { lm: "google/pegasus-large", maxSourceTokens: network.shape.positions },
      wrap: (sides) => ({ first: [], ...sides, last: [eos] }),
      lineBreak,
      writesLines: lineBreak !== undefined,
      conventions: ["sentence-mask"],
      overflowsFp16: true,
    };
  },
};
