/** The record: all that is known about one summary. Its types and its JSON Schema both come from here. */
import { z } from "zod";

export const FORMAT = 1;
export const MODES = ["LM", "CTX", "PT", "FT", "OTHER"] as const;
export const DTYPES = ["fp32", "tf32", "fp16", "bf16"] as const;

const index = z.int().nonnegative();
const span = { start: index, end: index };
const byMethod = <T extends z.ZodType>(value: T): z.ZodOptional<z.ZodRecord<z.ZodString, T>> =>
  z.record(z.string(), value).optional();
const byConfiguration = <T extends z.ZodType>(
  value: T,
): z.ZodObject<{ full: T; empty: T; lm: T; other: z.ZodOptional<T> }> =>
  z.object({ full: value, empty: value, lm: value, other: value.optional() });

const modelIdentity = z.object({
  name: z.string(),
  revision: z.string().describe("The hub's commit, or a SHA-256 over the files of a folder or an archive"),
});

export const settingsSchema = z.object({
  model: modelIdentity,
  lm: modelIdentity,
  other: modelIdentity.optional(),
  tokenizer: modelIdentity.optional(),
  filler: z.string().describe("The token that stands in for a masked one"),
  dtype: z.enum(DTYPES),
  beams: index,
  minLength: index,
  maxLength: index,
  maxSourceTokens: index,
  verbatim: z.boolean(),
  temperature: z.number(),
  decoderStart: z.enum(["model", "bare"]),
  methods: z.array(z.string()),
  methodRevisions: byMethod(z.string()).describe("Tells apart the versions of outside methods and scores"),
  decisions: z.union([z.enum(["ctx", "all"]), z.array(index)]),
  target: z.string().optional(),
  sample: index.optional(),
  seed: z.int(),
  foil: z.string().optional(),
  steps: index,
  topSentences: index,
  evaluate: z.boolean(),
  fusion: z.boolean(),
});

const candidate = z.object({ id: index, text: z.string(), probability: z.number() });
const curve = z.array(z.number()).describe("The token's NLL at each budget, from 0 up");
const curves = z.object({ dispTok: curve, rmTok: curve, dispSent: curve, rmSent: curve });

const decision = z.object({
  id: index,
  text: z.string(),
  ...span,
  mode: z.enum(MODES),
  hard: z.boolean().describe("CTX-Hd: no sentence alone gives the token a probability of 0.5"),
  distance: z
    .object({ lm: z.number(), empty: z.number(), other: z.number().optional() })
    .describe("L1 distance from the distribution of S_full"),
  probability: byConfiguration(z.number()).describe("At the temperature, over the shared vocabulary"),
  logProbability: byConfiguration(z.number()).describe("The models' own"),
  top: byConfiguration(z.array(candidate)),
  sentences: z.array(z.number()).describe("P_sent: the token's probability given each sentence alone"),
  pair: z
    .object({ sentences: z.tuple([index, index]), probability: z.number(), fused: z.boolean() })
    .optional(),
  foil: z.object({ id: index, text: z.string() }).optional().describe("The token that scores contrast with"),
  attribution: byMethod(z.array(z.number().nullable())).describe(
    "A signed score for each source token; null where an s+ method did not look",
  ),
  sentenceAttribution: byMethod(z.array(z.number())).describe("The scores that rank the sentences"),
  residual: byMethod(z.number()).describe("The relative completeness error of integrated gradients"),
  unconverged: z.array(z.string()).optional().describe("Methods with a residual above 5% and 0.05 nats"),
  evaluation: byMethod(curves),
});

export const recordSchema = z
  .object({
    format: z.literal(FORMAT),
    id: z.string(),
    settings: settingsSchema,
    source: z.object({
      text: z.string(),
      tokens: z
        .array(z.object({ id: index, ...span }))
        .describe("Those that the model read, less <s> and </s>"),
      sentences: z.array(
        z.object({ ...span, tokens: z.tuple([index, index]).describe("The first, and one past the last") }),
      ),
      truncated: z.boolean().describe("If true, the last token's end is where the model stopped reading"),
    }),
    summary: z.object({ text: z.string(), generated: z.boolean() }),
    decisions: z.array(decision),
  })
  .meta({ title: "sumscope record" });

export type SummaryRecord = z.infer<typeof recordSchema>;
export type Settings = z.infer<typeof settingsSchema>;
export type ModelIdentity = z.infer<typeof modelIdentity>;
export type Source = SummaryRecord["source"];
export type Token = Source["tokens"][number];
export type Sentence = Source["sentences"][number];
export type Decision = z.infer<typeof decision>;
export type Curves = z.infer<typeof curves>;
export type Mode = (typeof MODES)[number];
export type Dtype = (typeof DTYPES)[number];

/** What one stage of one document took. Costs differ from run to run, so they stay out of the record. */
export interface Cost {
  /** Time on the device. A batch's time is divided among its rows by their arithmetic. */
  seconds: number;
  passes: number;
  gflop: number;
}

/** By stage: `summary`, `ablation`, `probing`, `fusion`, `evaluation`, and each method's name. */
export type Costs = Record<string, Cost>;
