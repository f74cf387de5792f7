/** How transformers would have a checkpoint generate, in the engine's terms. */
import { z } from "zod";
import type { Search } from "../engine/addon.js";
import { type Description, positiveSize } from "../families/family.js";
import { readJson, type Store } from "./store.js";

const count = z.int().nonnegative();
const ids = z.union([count.transform((id) => [id]), z.array(count)]).nullish();

const generationSchema = z.looseObject({
  num_beams: positiveSize.nullish(),
  min_length: count.nullish(),
  max_length: positiveSize.nullish(),
  min_new_tokens: count.nullish(),
  max_new_tokens: positiveSize.nullish(),
  no_repeat_ngram_size: count.nullish(),
  length_penalty: z.number().nullish(),
  repetition_penalty: z.number().positive().nullish(),
  early_stopping: z.union([z.boolean(), z.literal("never")]).nullish(),
  decoder_start_token_id: ids,
  bos_token_id: ids,
  eos_token_id: ids,
  forced_bos_token_id: ids,
  forced_eos_token_id: ids,
});
type Given = z.infer<typeof generationSchema>;

/** Settings that would change the search in transformers and that ours lacks, each with the value that does nothing. */
const UNSUPPORTED: Record<string, unknown> = {
  bad_words_ids: [],
  begin_suppress_tokens: [],
  constraints: [],
  diversity_penalty: 0,
  dola_layers: [],
  encoder_no_repeat_ngram_size: 0,
  encoder_repetition_penalty: 1,
  exponential_decay_length_penalty: [],
  force_words_ids: [],
  forced_decoder_ids: [],
  guidance_scale: 1,
  num_beam_groups: 1,
  penalty_alpha: 0,
  renormalize_logits: false,
  sequence_bias: [],
  stop_strings: [],
  suppress_tokens: [],
  token_healing: false,
  watermarking_config: {},
};

export interface Generation {
  search: Search;
  /** Settings that we cannot follow. Supplied summaries do not need them. */
  unsupported: string[];
  /** Whether transformers would sample, where we search. */
  samples: boolean;
  /** What its decoder reads before a summary. */
  opening: number[];
  /** The tokens, one of which it may write after that without being forced to. Only its weights can tell. */
  unforced: number[];
  conventions: string[];
}

export async function readGeneration(store: Store, description: Description): Promise<Generation> {
  const defaults = generationSchema.parse(description.generation);
  const inConfig = { ...defaults, ...(await readJson(store, "config.json", generationSchema)) };
  // As in transformers, a generation_config.json replaces config.json's settings, and the family's defaults.
  const given = (await readJson(store, "generation_config.json", generationSchema)) ?? inConfig;
  const starts = [given.decoder_start_token_id, given.bos_token_id, inConfig.decoder_start_token_id];
  const { endOfTurn, bos, languages } = description;
  const ends = given.eos_token_id ?? inConfig.eos_token_id ?? [];
  // A chat fine-tune often keeps its base's end token, and would write on past its turn.
  const addsEnd = endOfTurn !== undefined && !ends.includes(endOfTurn);
  const search: Search = {
    beams: given.num_beams ?? 1,
    ...lengthsOf(given, description),
    noRepeatNgram: given.no_repeat_ngram_size ?? 0,
    lengthPenalty: given.length_penalty ?? 1,
    repetitionPenalty: given.repetition_penalty ?? 1,
    stop: given.early_stopping === "never" ? "impossible" : given.early_stopping ? "full" : "unlikely",
    start: starts.find(Boolean)?.[0] ?? 0,
    ends: addsEnd ? [...ends, endOfTurn] : ends,
    forcedFirst: (given.forced_bos_token_id ??
      (given === inConfig ? defaults.forced_bos_token_id : undefined))?.[0],
    forcedLast: given.forced_eos_token_id?.[0],
  };
  const unsupported = Object.keys(UNSUPPORTED).filter(
    (name) => given[name] != null && JSON.stringify(given[name]) !== JSON.stringify(UNSUPPORTED[name]),
  );
  const { start, forcedFirst } = search;
  const opening = [description.shape.kind === "encoder-decoder" ? start : [], forcedFirst ?? []].flat();
  const addsLanguage = languages !== undefined && !opening.some((id) => languages.includes(id));
  return {
    search,
    unsupported,
    samples: given.do_sample === true,
    opening,
    unforced: addsLanguage ? languages : bos !== undefined && forcedFirst === undefined ? [bos] : [],
    conventions: [addsEnd ? "end-of-turn" : [], addsLanguage ? "language-code" : []].flat(),
  };
}

/** Ours count the start token. Without an encoder, `min_length` and `max_length` count the prompt, and say nothing. */
function lengthsOf(
  given: Given,
  { shape, newTokens = 20 }: Description,
): Pick<Search, "minLength" | "maxLength"> {
  const { min_length, max_length } = shape.kind === "encoder-decoder" ? given : ({} as Given);
  // transformers cannot tell a max_length of 20 from its default, which it takes to mean new tokens.
  const longest = given.max_new_tokens
    ? given.max_new_tokens + 1
    : max_length && max_length !== 20
      ? max_length
      : newTokens + 1;
  return {
    minLength: given.min_new_tokens ? given.min_new_tokens + 1 : (min_length ?? 0),
    maxLength: Math.min(longest, shape.positions),
  };
}
