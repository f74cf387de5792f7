/**
 * Every option and every setting, declared once. The library's types and checks, the flags and their help, a record's
 * settings and the rules for reusing a result all follow from this table.
 */
import { z } from "zod";
import { callback, flag, model, oneOf, optional, text, type Value, value, whole } from "./values.js";

export const DTYPES = ["fp32", "tf32", "fp16", "bf16"] as const;

const PAPER = { lm: "facebook/bart-large", decoderStart: "bare", maxSourceTokens: 500 } as const;
export const PRESETS = {
  "paper-cnndm": { ...PAPER, model: "facebook/bart-large-cnn" },
  "paper-xsum": { ...PAPER, model: "facebook/bart-large-xsum" },
} as const;

/** Options of the first and the last group say what to load and where. The others may differ from call to call. */
export const GROUPS = ["Models", "Summary", "Analysis", "Attribution", "Device"] as const;
export type Group = (typeof GROUPS)[number];

/** What reads a setting. `scores` are those of any method, and `method` is each one that names it in its `reads`. */
export type Stage =
  | "source"
  | "search"
  | "ablation"
  | "probing"
  | "fusion"
  | "citations"
  | "selection"
  | "scores"
  | "method"
  | "evaluation";

/** What a default may depend on. */
export interface DefaultContext {
  given: {
    steps?: number;
    sample?: number;
    target?: string;
    evaluate?: boolean;
    cite?: boolean;
  };
  methods: readonly string[];
  /** The defaults of its family and its checkpoint. */
  summarizer: Record<"beams" | "minLength" | "maxLength" | "maxSourceTokens", number> & {
    kind: string;
    prompt?: string;
    steps?: number;
  };
}

export interface OptionDefinition extends Partial<Value> {
  help: string;
  /** Present if a user can give it. */
  group?: Group;
  /** Its flag, if that is not its name with hyphens. */
  flag?: string | false;
  default?: string | number | boolean;
  /** In the place of a plain default: the setting, from what was given for it. */
  resolve?(given: never, circumstances: DefaultContext): unknown;
  /** Present if it changes a number. It is then a setting, and a stage's stored result holds while its settings do. */
  stages?: readonly Stage[];
}

const FRAMED = ["search", "ablation"] as const;
const ownMethod = z.looseObject({ name: text.given, attribute: callback });
const PROMPT = "some text with {text} in it once";
// Devices in a list are of one kind. "privateuseone" is libtorch's name for a backend that a program has loaded itself.
const DEVICES = /^(cpu(,cpu)*|(cuda|privateuseone)(:all|:\d{1,2}(,\3:\d{1,2})*)?)$/;

/** The setting is what was given, or else the summarizer's own. */
const orSummarizers =
  (name: keyof DefaultContext["summarizer"]) =>
  (given: unknown, { summarizer }: DefaultContext): unknown =>
    given ?? summarizer[name];

// A new setting must also go into STORED_ORDER, in settings.ts.
/** It rises whenever the check would give other citations, so that one run never mixes two checks. */
export const CHECK_REVISION = 3;

export const OPTIONS = {
  model: {
    ...model,
    group: "Models",
    help: "the summarizer",
    default: "facebook/bart-large-cnn",
    stages: FRAMED,
  },
  lm: {
    ...model,
    group: "Models",
    help: "the language model to compare with (default: the usual one for the summarizer's family)",
    stages: ["ablation"],
  },
  other: {
    ...optional(model),
    group: "Models",
    help: "a second summarizer, which is also run without the source",
    stages: ["ablation"],
  },
  tokenizer: {
    ...optional(model),
    group: "Models",
    help: "the tokenizer to use for a checkpoint that has no tokenizer files",
    stages: ["ablation", "citations"],
  },
  judge: {
    ...optional(model),
    group: "Models",
    help: "the model that checks claims: a T5, a chat model or a BART classifier",
    default: "google/flan-t5-large",
    stages: ["citations"],
  },
  base: {
    ...model,
    group: "Models",
    help: "the base model of a LoRA adapter (default: the model that the adapter names)",
  },
  preset: {
    ...oneOf(Object.keys(PRESETS) as (keyof typeof PRESETS)[]),
    group: "Models",
    help: `the paper's models and settings: ${Object.keys(PRESETS).join(" or ")}`,
  },
  citeOnly: {
    ...flag,
    group: "Models",
    flag: false,
    help: "load the judge now, and the other models only if they are needed",
  },

  beams: {
    ...whole(1, 64),
    group: "Summary",
    help: "the number of beams in beam search (default: the checkpoint's setting)",
    resolve: orSummarizers("beams"),
    stages: ["search"],
  },
  minLength: {
    ...whole(0),
    group: "Summary",
    help: "the minimum length of a generated summary, in tokens",
    resolve: orSummarizers("minLength"),
    stages: ["search"],
  },
  maxLength: {
    ...whole(3),
    group: "Summary",
    help: "the maximum length of a generated summary, in tokens",
    resolve: orSummarizers("maxLength"),
    stages: ["search"],
  },
  maxSourceTokens: {
    ...whole(3),
    group: "Summary",
    help: "truncate the source to this many tokens, including the prompt and control tokens",
    resolve: orSummarizers("maxSourceTokens"),
    stages: ["source"],
  },
  prompt: {
    ...optional(
      value(
        z.string(PROMPT).refine((prompt) => prompt.split("{text}").length === 2, PROMPT),
        "text",
      ),
    ),
    group: "Summary",
    help: "the prompt, in which {text} is replaced by the source (default: the model family's prompt)",
    resolve: orSummarizers("prompt"),
    stages: FRAMED,
  },
  prefix: {
    ...optional(text),
    group: "Summary",
    help: "the summary's opening words, which the model continues",
    stages: ["search"],
  },

  verbatim: {
    ...flag,
    group: "Analysis",
    help: "give the text to the model without normalizing Unicode or white space",
    default: false,
    stages: ["source"],
  },
  temperature: {
    ...value(z.number("a number from 0.001 up").min(0.001), "n"),
    group: "Analysis",
    help: "the softmax temperature of the distributions behind the modes and P_sent",
    default: 0.5,
    stages: ["ablation"],
  },
  decoderStart: {
    ...oneOf(["model", "bare"]),
    group: "Analysis",
    help: "the decoder's start tokens: model uses the checkpoint's, and bare uses <s> alone, as the paper does",
    default: "model",
    stages: ["ablation"],
  },
  probing: {
    ...optional(flag),
    group: "Analysis",
    flag: "no-probing",
    help: "skip running the summarizer on each sentence alone, which modes and evidence do not need",
    // Only `false` is stored, so that records made with probing keep the settings that they always had.
    resolve: (given?: boolean) => (given === false ? false : undefined),
    stages: ["probing"],
  },
  fusion: {
    ...flag,
    group: "Analysis",
    help: "for decisions that no single sentence explains, search for a pair of sentences that does",
    default: false,
    stages: ["fusion"],
  },
  cite: {
    ...flag,
    group: "Analysis",
    help: "also store each summary sentence's citations, support and words to check",
  },

  methods: {
    given: z.array(
      z.union([z.string(), ownMethod], "names, or objects with `name` and `attribute`"),
      "a list",
    ),
    stored: z.array(z.string()),
    placeholder: "a,b",
    group: "Attribution",
    flag: "method",
    help: "the attribution methods, such as direct-gradients, occlusion or s+occlusion",
    stages: [],
  },
  decisions: {
    ...value(
      z.union([z.enum(["ctx", "all"]), z.array(whole(0).given).min(1)], "ctx, all or numbers such as 3,8,12"),
      "which",
    ),
    group: "Attribution",
    help: "the summary tokens to score: ctx, all, or their indices from 0 (default: ctx; all with --target, or with direct-gradients unless --evaluate is on)",
    resolve(which: string | number[] | undefined, { given, methods }: DefaultContext): unknown {
      if (Array.isArray(which)) return [...new Set(which)].sort((a, b) => a - b);
      // Direct gradients score every token at little extra cost. The four tests and samples are for CTX tokens.
      const isSampled = given.sample !== undefined && methods.length > 1;
      const everyToken = methods.includes("direct-gradients") && !given.evaluate && !isSampled;
      return which ?? (given.target !== undefined || everyToken ? "all" : "ctx");
    },
    stages: ["selection"],
  },
  target: {
    ...optional(text),
    group: "Attribution",
    help: "score only the summary tokens that spell these words",
    stages: ["selection"],
  },
  sample: {
    ...optional(whole(1)),
    group: "Attribution",
    help: "score only this many decisions of each document, drawn at random",
    stages: ["selection"],
  },
  sameDecisions: {
    ...optional(flag),
    group: "Attribution",
    help: "when the data is an earlier run, score the decisions that it scored",
    resolve: (given?: boolean) => given || undefined,
    stages: ["selection"],
  },
  seed: {
    ...value(z.int("a whole number"), "n"),
    group: "Attribution",
    help: "the random seed for --sample and for the methods that sample",
    default: 0,
    stages: ["method"],
  },
  foil: {
    ...optional(text),
    group: "Attribution",
    help: "explain why the model chose the word instead of this text",
    stages: ["scores"],
  },
  steps: {
    ...whole(1, 1024),
    group: "Attribution",
    help: "the number of integration steps (default: 4 for direct-gradients; otherwise 16, or 64 for a chat model)",
    resolve: (given: number | undefined, { summarizer }: DefaultContext) => given ?? summarizer.steps ?? 16,
    stages: ["method"],
  },
  mostSteps: {
    ...optional(whole(1, 1024)),
    group: "Attribution",
    help: "double the steps of an integral that does not converge, up to this limit (default: 128, unless --steps is given)",
    resolve(most: number | undefined, { given, summarizer }: DefaultContext): unknown {
      most ??= given.steps === undefined && summarizer.kind === "encoder-decoder" ? 128 : 1;
      return most > 1 ? most : undefined;
    },
    stages: ["method"],
  },
  topSentences: {
    ...whole(1),
    group: "Attribution",
    help: "the number of sentences that the s+ methods keep",
    default: 2,
    stages: ["method"],
  },
  samples: {
    ...optional(whole(2, 4096)),
    group: "Attribution",
    help: "the number of sentence subsets that sentence-surrogate and sentence-shapley try",
    default: 64,
    stages: ["method"],
  },
  evaluate: {
    ...flag,
    group: "Attribution",
    help: "measure each method's faithfulness with the four tests",
    default: false,
    stages: ["evaluation"],
  },

  device: {
    ...value(
      z.string("cpu, cuda or cuda:N, a list such as cuda:0,cuda:1, or cuda:all").regex(DEVICES),
      "name",
    ),
    group: "Device",
    help: "cpu, cuda, cuda:N, cuda:0,cuda:1 or cuda:all (default: cuda if there is a GPU)",
  },
  dtype: {
    ...oneOf(DTYPES),
    group: "Device",
    help: "fp32, tf32, fp16 or bf16 (default: fp32 on a CPU, tf32 on CUDA)",
    stages: [...FRAMED, "citations"],
  },
  threads: {
    ...whole(1, 1024),
    group: "Device",
    help: "the number of CPU threads (default: one for each core that is free)",
  },
  batchSize: {
    ...whole(1),
    group: "Device",
    help: "the maximum number of rows in one pass (default: what suits the device, and at most 100 for occlusion)",
  },
  memory: {
    ...value(z.number("a number of bytes above 0").positive(), "size"),
    group: "Device",
    help: "the working memory of one pass, such as 4GB",
  },

  // The user does not give these settings. They follow from the models and from the other options.
  filler: { stored: z.string(), help: "the token that replaces a masked token", stages: ["ablation"] },
  chat: {
    stored: z.literal(true).optional(),
    help: "present if the prompt was put in the model's chat template",
    stages: FRAMED,
  },
  conventions: {
    stored: z.array(z.string()).optional(),
    help: "the rules by which the models read their input, where the numbers depend on one",
    stages: FRAMED,
  },
  lmReading: {
    stored: z.literal("continuing").optional(),
    help: "present if a T5 language model continued the summary in its decoder, and did not fill a sentinel",
    stages: ["ablation"],
  },
  methodRevisions: {
    stored: z.record(z.string(), z.string()).optional(),
    help: "tells apart the versions of outside methods and scores",
    stages: [],
  },
  directSteps: {
    stored: z.int().positive().optional(),
    help: "the steps of direct-gradients",
    resolve: (_: unknown, { given }: DefaultContext) => given.steps ?? 4,
    stages: ["method"],
  },
  directPath: {
    stored: z.literal("scaled-values").optional(),
    help: "the path of direct-gradients. Scores without it come from version 0.3, whose path began at a masked source",
    resolve: () => "scaled-values",
    stages: ["method"],
  },
  citing: {
    stored: z.int().positive().optional(),
    help: "the revision of the check that made the citations",
    resolve: (_: unknown, { given }: DefaultContext) => (given.cite ? CHECK_REVISION : undefined),
    stages: ["citations"],
  },
} as const satisfies Record<string, OptionDefinition>;

export const OPTION_DEFINITIONS = Object.entries(OPTIONS) as [keyof typeof OPTIONS, OptionDefinition][];
