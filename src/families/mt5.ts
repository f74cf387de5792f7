/** mT5 (Xue et al., 2021): T5 1.1 in 101 languages. It was trained on no task, so its fine-tunes need no prefix. */
import { z } from "zod";
import type { Family } from "./family.js";
import { describeT5, t5Schema } from "./t5.js";

const configSchema = t5Schema
  .extend({
    feed_forward_proj: t5Schema.shape.feed_forward_proj.unwrap().default("gated-gelu"),
    tie_word_embeddings: z.boolean().default(false),
    transformers_version: z.string().nullish(),
  })
  // transformers 5 writes "tied" into every mT5's config, and never scales an mT5's output.
  .transform((config) =>
    parseInt(config.transformers_version ?? "") >= 5 ? { ...config, scale_decoder_outputs: false } : config,
  );

export const mt5: Family = {
  types: ["mt5"],
  describe: (model) => ({
    ...describeT5(model, model.config(configSchema)),
    defaults: { lm: "google/mt5-base", maxSourceTokens: 1024 },
  }),
};
