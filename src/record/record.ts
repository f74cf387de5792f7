/** The record: all that is known about one summary. Its types and its JSON Schema both come from here. */
import { z } from "zod";
import { storedOptionsSchema, settingsSchema } from "../options/settings.js";
import type { DTYPES } from "../options/table.js";

export type { ModelIdentity, Settings } from "../options/settings.js";

export const FORMAT = 1;
export const MODES = ["LM", "CTX", "PT", "FT", "OTHER"] as const;
export const VERDICTS = ["supported", "doubtful", "unsupported", "about-source"] as const;
/** Nats that add up, shares of attention, one score for each sentence, or only a ranking. */
export const SCORE_KINDS = ["additive", "weights", "sentences", "order"] as const;

const index = z.int().nonnegative();
const probability = z.number().nonnegative();
const span = { start: index, end: index };
const byMethod = <T extends z.ZodType>(value: T): z.ZodOptional<z.ZodRecord<z.ZodString, T>> =>
  z.record(z.string(), value).optional();
const byConfiguration = <T extends z.ZodType>(
  value: T,
): z.ZodObject<{ full: T; empty: T; lm: T; other: z.ZodOptional<T> }> =>
  z.object({ full: value, empty: value, lm: value, other: value.optional() });

const control = z.enum(["start", "end"]).optional().describe("Present if the token begins or ends a summary");
const candidate = z.object({ id: index, text: z.string(), probability, control });
const curve = z.array(z.number()).min(2).describe("The token's NLL at each budget, from 0 up");
const curves = z.object({ dispTok: curve, rmTok: curve, dispSent: curve, rmSent: curve });

const decision = z.object({
  id: index,
  text: z.string(),
  ...span,
  mode: z.enum(MODES),
  hard: z
    .boolean()
    .optional()
    .describe("CTX-Hd: no sentence alone gives the token a probability of 0.5. Absent without probing"),
  distance: z
    .object({ lm: z.number(), empty: z.number(), other: z.number().optional() })
    .describe("L1 distance from the distribution of S_full"),
  probability: byConfiguration(probability).describe("At the temperature, over the shared vocabulary"),
  logProbability: byConfiguration(z.number().nonpositive()).describe("The models' own"),
  top: byConfiguration(z.array(candidate).min(1)),
  sentences: z
    .array(probability)
    .optional()
    .describe("P_sent: the token's probability given each sentence alone. Absent without probing"),
  pair: z.object({ sentences: z.tuple([index, index]), probability, fused: z.boolean() }).optional(),
  foil: z
    .object({
      id: index,
      text: z.string(),
      probability: probability.optional().describe("Under S_full, at the temperature"),
      logProbability: z.number().nonpositive().optional().describe("The summarizer's own"),
    })
    .optional()
    .describe("The token that scores contrast with"),
  attribution: byMethod(z.array(z.number().nullable())).describe(
    "A signed score for each source token; null where the method did not look",
  ),
  sentenceAttribution: byMethod(z.array(z.number())).describe("The scores that rank the sentences"),
  residual: byMethod(z.number()).describe("The relative completeness error of integrated gradients"),
  unconverged: z.array(z.string()).optional().describe("Methods with a residual above 5% and 0.05 nats"),
  evaluation: byMethod(curves),
});

export const fieldsSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));

const quote = { ...span, text: z.string() };
const citedSentence = z.object({
  ...quote,
  verdict: z.enum(VERDICTS).optional().describe("Records of 0.2 have none"),
  support: probability.describe("The estimated chance that the source supports all of it"),
  citations: z
    .array(
      z.object({
        source: z.string().optional().describe("Its id, where there are several"),
        ...quote,
        score: probability,
        context: z
          .literal(true)
          .optional()
          .describe("A heading, header, question or answer of the citation before it"),
      }),
    )
    .describe("Sentences of the source, best first"),
  spans: z
    .array(z.object({ ...quote, risk: probability, reason: z.string(), instead: z.string().optional() }))
    .describe("What to check, riskiest first. `instead` is what the source says in its place"),
  marks: z
    .array(
      z.object({
        ...quote,
        source: z
          .string()
          .optional()
          .describe("The id of the source that the mark names. Absent if it names none"),
        supports: z.boolean().describe("Whether that source supports the sentence"),
      }),
    )
    .optional()
    .describe(
      "Present if the sentence has citation marks such as [2]. A mark has an entry for each source that it names",
    ),
});

const unchecked = z.object({ ...quote, kind: z.enum(["no-claim", "unreadable"]), reason: z.string() });

const recordShape = z.object({
  format: z.literal(FORMAT),
  version: z.string().optional().describe("Of the sumscope that made it. Records of 0.1 have none"),
  id: z.string(),
  fields: fieldsSchema.optional().describe("The fields of the input that were to be kept"),
  settings: settingsSchema,
  options: storedOptionsSchema.optional().describe("What the user gave. Records of 0.1 and 0.2 have none"),
  source: z.object({
    text: z.string(),
    tokens: z
      .array(z.object({ id: index, ...span }))
      .describe("The tokens that the model read, without the prompt and the control tokens"),
    sentences: z.array(
      z.object({ ...span, tokens: z.tuple([index, index]).describe("The first, and one past the last") }),
    ),
    truncated: z.boolean().describe("If true, the last token's end is where the model stopped reading"),
    layout: z
      .string()
      .optional()
      .describe("The text with its line breaks, if they mark headings, tables, lists or turns"),
  }),
  summary: z.object({
    text: z.string(),
    generated: z.boolean(),
    prefix: z
      .string()
      .optional()
      .describe("The start of `text` that the user gave, and the model went on from"),
    given: z
      .string()
      .optional()
      .describe("As it was supplied, if its line breaks are markup that `text` has lost"),
    sentences: z.array(citedSentence).optional(),
    unchecked: z.array(unchecked).optional().describe("The words that are in none of `sentences`"),
  }),
  decisions: z.array(decision),
  scoreKinds: byMethod(z.enum(SCORE_KINDS)).describe("Of the methods of your own that declare one"),
});

export const recordSchema = recordShape
  .superRefine((record, context) => {
    const message = misfitOf(record);
    if (message) context.addIssue({ code: "custom", message });
  })
  .meta({ title: "sumscope record" });

/** How a record's parts disagree, if they do. One whose text was edited, say, would light up the wrong words. */
function misfitOf({ id, source, summary, decisions }: SummaryRecord): string | undefined {
  const { tokens, sentences } = source;
  const reach = (spans: { start: number; end: number }[]): number =>
    spans.reduce((at, { start, end }) => (start <= at && at <= end ? end : NaN), 0);
  if (!(reach(tokens) <= source.text.length) || reach(decisions) !== summary.text.length) {
    return `the tokens of "${id}" do not fit its text. Was it edited?`;
  }
  const ranges = sentences.map(({ tokens: [start, end] }) => ({ start, end }));
  if (tokens.length === 0 || reach(ranges) !== tokens.length)
    return `the sentences of "${id}" do not fit its tokens`;
  const isMisplaced = ({ start, end }: Sentence, i: number): boolean =>
    start > end || end > source.text.length || start < (sentences[i - 1]?.start ?? 0);
  if (sentences.some(isMisplaced)) return `the sentences of "${id}" do not fit its text`;

  const quotes = (text: string, spans: CitedSentence["citations" | "spans"] | CitedSentence[]): boolean =>
    spans.every((span) => text.slice(span.start, span.end) === span.text);
  const cited = summary.sentences ?? [];
  if (
    !cited.every(
      (one) =>
        quotes(summary.text, [one]) && quotes(summary.text, one.spans) && quotes(source.text, one.citations),
    )
  )
    return `the citations of "${id}" do not fit its text`;

  const all = (rows: unknown[][], length: number): boolean => rows.every((row) => row.length === length);
  const misfit = decisions.findIndex(
    ({ attribution = {}, sentenceAttribution = {}, pair, ...decision }) =>
      !all(Object.values(attribution), tokens.length) ||
      !all([decision.sentences ?? sentences, ...Object.values(sentenceAttribution)], sentences.length) ||
      pair?.sentences.some((sentence) => sentence >= sentences.length),
  );
  return misfit < 0 ? undefined : `the scores of decision ${misfit} of "${id}" do not fit its source`;
}

export type SummaryRecord = z.infer<typeof recordShape>;
export type Source = SummaryRecord["source"];
export type Token = Source["tokens"][number];
export type Sentence = Source["sentences"][number];
export type Decision = z.infer<typeof decision>;
export type CitedSentence = z.infer<typeof citedSentence>;
export type Verdict = (typeof VERDICTS)[number];
export type Unchecked = z.infer<typeof unchecked>;
export type Curves = z.infer<typeof curves>;
export type Mode = (typeof MODES)[number];
export type ScoreKind = (typeof SCORE_KINDS)[number];
export type Dtype = (typeof DTYPES)[number];

/** What one stage of one document took. Costs differ from run to run, so they stay out of the record. */
export interface Cost {
  /** Time on the device. A batch's time is divided among its rows by their arithmetic. */
  seconds: number;
  passes: number;
  gflop: number;
}

/** By stage: `summary`, `ablation`, `probing`, `fusion`, `foil`, `citations`, `evaluation`, and each method's name. */
export type Costs = Record<string, Cost>;
