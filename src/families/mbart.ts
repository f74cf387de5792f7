/** mBART (Liu et al., 2020) and mBART-50: BART's network with its norms first, and a language code in every text. */
import { z } from "zod";
import { bartNetwork, masking } from "./bart.js";
import { type Family, requireTokenId } from "./family.js";

const LANGUAGE_CODE = /^[a-z]{2}_[A-Z]{2}$/;

export const mbart: Family = {
  types: ["mbart"],
  describe(model) {
    const network = bartNetwork(model, { normFirst: true, embeddingNorm: true, learnedPositions: true });
    const { settings } = model.tokenizer;
    const { tokenizer_class } = model.config(z.object({ tokenizer_class: z.string().nullish() }));
    const fifty = /^MBart50/.test(settings.className ?? tokenizer_class ?? "");
    const eos = requireTokenId(model, "</s>");
    const around = (code: number): Record<"first" | "last", number[]> =>
      fifty ? { first: [code], last: [eos] } : { first: [], last: [eos, code] };
    const source = requireTokenId(model, settings.sourceLanguage ?? "en_XX");
    const languages = model.tokenizer.idsLike(LANGUAGE_CODE).filter((id) => id < network.shape.vocabulary);

    return {
      ...network,
      // LM∅ reads the summary, so it is told the summary's language: the one that the summarizer begins with.
      ...masking(model, network.shape, (mask, { tokenizer, opening }) => {
        const begun = opening.findLast((id) => languages.includes(id));
        const { targetLanguage, sourceLanguage } = tokenizer.settings;
        const code = begun ?? requireTokenId(model, targetLanguage ?? sourceLanguage ?? "en_XX");
        const { first, last } = around(code);
        return { head: first, tail: [mask, ...last], opening: fifty ? [eos, code] : [code] };
      }),
      languages,
      generation: { bos_token_id: 0, eos_token_id: 2, forced_eos_token_id: 2 },
      defaults: {
        lm: `facebook/mbart-large-${fifty ? "50" : "cc25"}`,
        maxSourceTokens: network.shape.positions,
      },
      wrap: (sides) => ({ ...sides, ...around(source) }),
    };
  },
};
