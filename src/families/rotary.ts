/** The frequencies of rotary positions, under each scaling that a config may ask for. */
import { z } from "zod";
import { type Description, misconfigured } from "./family.js";

const positive = z.number().positive();
const kind = <Name extends string>(name: Name): z.ZodObject<{ type: z.ZodLiteral<Name> }> =>
  z.object({ type: z.literal(name) });

const scalingSchema = z.discriminatedUnion(
  "type",
  [
    kind("default"),
    // It scales only past the model's positions, which is where we cut a source.
    kind("dynamic"),
    kind("linear").extend({ factor: positive }),
    kind("llama3").extend({
      factor: positive,
      low_freq_factor: positive,
      high_freq_factor: positive,
      original_max_position_embeddings: positive,
    }),
    kind("longrope").extend({
      short_factor: z.array(positive),
      factor: positive.nullish(),
      attention_factor: positive.nullish(),
      original_max_position_embeddings: positive.nullish(),
    }),
    kind("yarn").extend({
      factor: positive,
      original_max_position_embeddings: positive.nullish(),
      attention_factor: positive.nullish(),
      beta_fast: positive.nullish(),
      beta_slow: positive.nullish(),
      mscale: z.null("sumscope does not have this setting").optional(),
      truncate: z.literal(true, "sumscope does not have this setting").optional(),
    }),
  ],
  {
    error: ({ input }) =>
      `sumscope does not implement the scaling ${JSON.stringify((input as { type: unknown }).type)}`,
  },
);

export const ropeParameters = z
  .looseObject({
    rope_type: z.string().optional(),
    type: z.string().optional(),
  })
  .transform((given) => ({ ...given, type: given.rope_type ?? given.type ?? "default" }))
  .pipe(
    z.intersection(
      scalingSchema,
      z.object({ rope_theta: positive.optional(), partial_rotary_factor: positive.max(1).nullish() }),
    ),
  )
  .nullish();

/** transformers 5 has `rope_parameters` for the other two. */
export const rotarySchema = z.object({
  max_position_embeddings: z.int().positive(),
  original_max_position_embeddings: z.int().positive().nullish(),
  rope_theta: positive.default(10_000),
  rope_scaling: ropeParameters,
  rope_parameters: ropeParameters,
});

export type Rotary = z.infer<typeof rotarySchema>;

/** A frequency for each pair of the `width` numbers of a head that turn, and the factor on their cosines and sines. */
export function rotaryOf(
  name: string,
  config: Rotary,
  width: number,
): { frequencies: Float32Array; scale: number; lacks?: Description["lacks"] } {
  const scaling = config.rope_parameters ?? config.rope_scaling ?? { type: "default" };
  const base = config.rope_parameters?.rope_theta ?? config.rope_theta;
  const plain = Float32Array.from({ length: width / 2 }, (_, pair) => base ** ((-2 * pair) / width));
  const between = (value: number, from: number, to: number): number =>
    Math.min(1, Math.max(0, (value - from) / (to - from)));

  /** Each frequency moves to itself over the factor, by a share from 0 to 1. */
  const slowed = (factor: number, shareOf: (frequency: number, pair: number) => number): Float32Array =>
    plain.map((frequency, pair) => frequency * (1 + shareOf(frequency, pair) * (1 / factor - 1)));

  switch (scaling.type) {
    case "default":
    case "dynamic":
      return { frequencies: plain, scale: 1 };
    case "linear":
      return { frequencies: slowed(scaling.factor, () => 1), scale: 1 };
    case "llama3": {
      const turns = (frequency: number): number =>
        (scaling.original_max_position_embeddings * frequency) / (2 * Math.PI);
      const share = (frequency: number): number =>
        between(turns(frequency), scaling.high_freq_factor, scaling.low_freq_factor);
      return { frequencies: slowed(scaling.factor, share), scale: 1 };
    }
    case "longrope": {
      const { short_factor: factors, original_max_position_embeddings: inScaling } = scaling;
      if (factors.length !== plain.length)
        misconfigured(name, `short_factor must have ${plain.length} numbers`);
      const original = config.original_max_position_embeddings ?? inScaling;
      const factor = original ? config.max_position_embeddings / original : (scaling.factor ?? 1);
      const beyond = original ?? config.max_position_embeddings;
      return {
        frequencies: plain.map((frequency, pair) => frequency / factors[pair]),
        scale: scaling.attention_factor ?? Math.sqrt(1 + Math.log(Math.max(1, factor)) / Math.log(beyond)),
        // A longer input changes the frequencies of all its tokens, so it and its parts would be read by two models.
        lacks: { setting: "longrope's long_factor", beyond },
      };
    }
    case "yarn": {
      const positions = scaling.original_max_position_embeddings ?? config.max_position_embeddings;
      const pairWith = (turns: number): number =>
        (width * Math.log(positions / (2 * Math.PI * turns))) / (2 * Math.log(base));
      const first = Math.max(0, Math.floor(pairWith(scaling.beta_fast ?? 32)));
      const last = Math.min(width - 1, Math.ceil(pairWith(scaling.beta_slow ?? 1)));
      return {
        frequencies: slowed(scaling.factor, (_, pair) => between(pair, first, Math.max(last, first + 0.001))),
        scale: scaling.attention_factor ?? 1 + 0.1 * Math.log(Math.max(1, scaling.factor)),
      };
    }
  }
}
