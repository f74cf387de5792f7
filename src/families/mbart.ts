/** mBART (Liu et al., 2020) and mBART-50: BART's network with its norms first, and a language code in every text. */
import { z } from "zod";
import { bartNetwork, masking } from "./bart.js";
import { type Family, frameBetween, requireToken } from "./family.js";

const LANGUAGE_CODE = /^[a-z]{2}_[A-Z]{2}$/;

export const mbart: Family = {
  types: ["mbart"],
  describe(model) {
    const network = bartNetwork(model, { normFirst: true, embeddingNorm: true, learnedPositions: true });
    const { settings } = model.tokenizer;
    const { tokenizer_class } = model.config(z.object({ tokenizer_class: z.string().nullish() }));
    const fifty = /^MBart50/.test(settings.className ?? tokenizer_class ?? "");
    const eos = requireToken(model, "</s>");
    const around = (code: number): [number[], number[]] => (fifty ? [[code], [eos]] : [[], [eos, code]]);
    const source = requireToken(model, settings.sourceLanguage ?? "en_XX");

    return {
      ...network,
      // LM∅ reads the summary, so it is told the summary's language: the one that the summarizer begins with.
      ...masking(model, network.shape, "<mask>", (mask, { tokenizer, search }) => {
        const begun = [search.forcedFirst, search.start].find(
          (id) => id !== undefined && LANGUAGE_CODE.test(tokenizer.textOf(id)),
        );
        const { targetLanguage, sourceLanguage } = tokenizer.settings;
        const code = begun ?? requireToken(model, targetLanguage ?? sourceLanguage ?? "en_XX");
        const [head, tail] = around(code);
        return { head, tail: [mask, ...tail], opening: fifty ? [eos, code] : [code] };
      }),
      generation: { bos_token_id: 0, eos_token_id: 2, forced_eos_token_id: 2 },
      defaults: {
        lm: `facebook/mbart-large-${fifty ? "50" : "cc25"}`,
        maxSourceTokens: network.shape.positions,
      },
      frame: (before, after) => frameBetween(model, around(source), before.trimEnd(), after),
    };
  },
};
