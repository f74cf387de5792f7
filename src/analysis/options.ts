import { inspect } from "node:util";
import { z } from "zod";
import { METHOD_NAMES, METHOD_OPTIONS, methodNamed } from "../attribution/catalogue.js";
import type { Method, MethodOption } from "../attribution/method.js";
import { refuse } from "../errors.js";
import { type Costs, type Dtype, DTYPES } from "../record.js";

/** What to load, and where to run it. */
export interface ModelOptions {
  /** The summarizer: a hub name, a checkpoint folder or an exported archive. Default `facebook/bart-large-cnn`. */
  model?: string;
  /** The pre-trained language model behind LM∅. Default: that of the summarizer's family. */
  lm?: string;
  /** The entailment model behind `cite`, fetched at its first use. Default `facebook/bart-large-mnli`. */
  judge?: string;
  /** Opens the scope for `cite` alone, so that no language model is fetched or loaded. */
  citeOnly?: boolean;
  /** A second summarizer, read with no source (the paper's S∅X). */
  other?: string;
  /** Serves any of the models that has no tokenizer of its own. */
  tokenizer?: string;
  /** The base of a summarizer that is an adapter. Default: the one that the adapter names. */
  base?: string;
  /** The paper's models and settings. Options given beside it win. */
  preset?: keyof typeof PRESETS;
  /** `cpu`, `cuda`, `cuda:N`, a list such as `cuda:0,cuda:1`, or `cuda:all`. Default `cuda` if there is a GPU. */
  device?: string;
  /** Default `fp32` on a CPU, `tf32` on CUDA. */
  dtype?: Dtype;
  threads?: number;
  /** The most rows in one pass. Default: 100 for occlusion, and otherwise what suits the device. */
  batchSize?: number;
  /** The working memory that one pass may use, in bytes. */
  memory?: number;
}

/** Those that the built-in methods declare, such as `steps`. */
type MethodOptions = { [Name in keyof typeof METHOD_OPTIONS]?: number };

/** What to compute. Given to `open`, these are the defaults of every call. */
export interface AnalysisOptions extends MethodOptions {
  /** Frames the source, which stands at `{text}`. Default: that of the summarizer's family. */
  prompt?: string;
  /** The beam search's settings. Default: the checkpoint's. */
  beams?: number;
  minLength?: number;
  maxLength?: number;
  /** Counts the prompt and the control tokens around the source. Default: the model's limit. */
  maxSourceTokens?: number;
  /** Hand the text to the model untouched. */
  verbatim?: boolean;
  /** Of the distributions that modes and P_sent come from. Default 0.5. */
  temperature?: number;
  /** `model`: the decoder starts as in generation. `bare`: with `<s>` alone, as in the paper. */
  decoderStart?: "model" | "bare";
  /** Attribution methods: names of built-in ones, or your own. */
  methods?: (string | Method)[];
  /** Which decisions get attribution and evaluation. Default `ctx`, or `all` beside a `target`. */
  decisions?: "ctx" | "all" | number[];
  /** Keep only the decisions that spell these words. */
  target?: string;
  /** Keep this many of those decisions in each document, drawn by `seed`. */
  sample?: number;
  /** For a stored record: attribute the decisions that it has scores for, whatever their modes are now. */
  sameDecisions?: boolean;
  /** Explain why the token was chosen and not this text's first token. */
  foil?: string;
  /** Run the four-way evaluation of each method. */
  evaluate?: boolean;
  /** Search the sentence pairs for the hard decisions. */
  fusion?: boolean;
  /** Store what `cite` finds in the record. */
  cite?: boolean;
}

/** How far a stage has come. `done` and `total` count bytes in a download, and GFLOP on a model. */
export interface Progress {
  /** The document, if the stage belongs to one. */
  id?: string;
  stage: string;
  done: number;
  total: number;
}

export interface Warning {
  id: string;
  code:
    | "TRUNCATED"
    | "LENGTH_LIMIT"
    | "NO_DECISIONS"
    | "UNCONVERGED"
    | "BEYOND_WINDOW"
    | "FOIL_CUT"
    | "SUMMARY_KEPT"
    | "UNSHARED_TOKEN"
    | "UNKNOWN_TOKENS"
    | "OVER_MEMORY"
    // These concern a model or a device, and come once, with the first document that they affect.
    | "NO_SAMPLING"
    | "UNUSED_LAYERS"
    | "PLAIN_ATTENTION";
  message: string;
}

/** How to follow a call, and to cancel it. */
export interface Observers {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onWarning?: (warning: Warning) => void;
  /** Called once for each document, before its record is given. */
  onCosts?: (id: string, costs: Costs) => void;
}

export type ExplainOptions = AnalysisOptions & Observers;
export type OpenOptions = ModelOptions & AnalysisOptions & Pick<Observers, "signal" | "onProgress">;

const PAPER = { lm: "facebook/bart-large", decoderStart: "bare", maxSourceTokens: 500 } as const;

export const PRESETS = {
  "paper-cnndm": { ...PAPER, model: "facebook/bart-large-cnn" },
  "paper-xsum": { ...PAPER, model: "facebook/bart-large-xsum" },
} as const;

const DEFAULT_MODEL = "facebook/bart-large-cnn";
export const DEFAULT_JUDGE = "facebook/bart-large-mnli";

const whole = (least: number, most = 2 ** 31 - 1): z.ZodInt =>
  z
    .int(`a whole number from ${least}${most < 2 ** 31 - 1 ? ` to ${most}` : " up"}`)
    .min(least)
    .max(most);
const declared = ({ least, most }: MethodOption): z.ZodType =>
  least === undefined ? z.int("a whole number") : whole(least, most);
const oneOf = (choices: readonly string[]): z.ZodType => z.enum(choices, `one of ${choices.join(", ")}`);
const text = z.string("some text").regex(/\S/);
const flag = z.boolean("true or false");
const callback = z.instanceof(Function, { error: "a function" });
const ownMethod = z.looseObject({ name: text, attribute: callback });

// Devices in a list are of one kind. "privateuseone" is libtorch's name for a backend that a program has loaded itself.
const DEVICES = /^(cpu(,cpu)*|(cuda|privateuseone)(:all|:\d{1,2}(,\3:\d{1,2})*)?)$/;

// Each rule's message is what the option expects.
const RULES: Record<keyof (OpenOptions & Observers) | "onError", z.ZodType> = {
  model: text,
  lm: text,
  judge: text,
  citeOnly: flag,
  other: text,
  tokenizer: text,
  base: text,
  preset: oneOf(Object.keys(PRESETS)),
  device: z.string("cpu, cuda or cuda:N, a list such as cuda:0,cuda:1, or cuda:all").regex(DEVICES),
  dtype: oneOf(DTYPES),
  threads: whole(1, 1024),
  batchSize: whole(1),
  memory: z.number("a number of bytes above 0").positive(),
  prompt: z
    .string("some text with {text} in it once")
    .refine((prompt) => prompt.split("{text}").length === 2, "some text with {text} in it once"),
  beams: whole(1, 64),
  minLength: whole(0),
  maxLength: whole(3),
  maxSourceTokens: whole(3),
  verbatim: flag,
  temperature: z.number("a number from 0.001 up").min(0.001),
  decoderStart: oneOf(["model", "bare"]),
  methods: z.array(
    z.union([z.string(), ownMethod], "names, or objects with `name` and `attribute`"),
    "a list",
  ),
  decisions: z.union(
    [z.enum(["ctx", "all"]), z.array(whole(0)).min(1)],
    "ctx, all or numbers such as 3,8,12",
  ),
  target: text,
  sample: whole(1),
  sameDecisions: flag,
  foil: text,
  ...(Object.fromEntries(
    Object.entries(METHOD_OPTIONS).map(([name, option]) => [name, declared(option)]),
  ) as Record<keyof MethodOptions, z.ZodType>),
  evaluate: flag,
  fusion: flag,
  cite: flag,
  signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }),
  onProgress: callback,
  onWarning: callback,
  onCosts: callback,
  onError: callback,
};

export const MODEL_OPTIONS: readonly (keyof ModelOptions)[] = [
  "model",
  "lm",
  "judge",
  "citeOnly",
  "other",
  "tokenizer",
  "base",
  "preset",
  "device",
  "dtype",
  "threads",
  "batchSize",
  "memory",
];

/** JSON has no words for a bigint, a function or a cycle. */
const shown = (value: unknown): string =>
  typeof value === "string" ? JSON.stringify(value) : inspect(value, { breakLength: Infinity });

/** Checks each option by itself, and drops those left undefined so that they cannot hide a default. */
export function given<T extends object>(options: T): T {
  if (typeof options !== "object" || options === null) refuse("Options must be given as an object.");
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(RULES, name))
      refuse(`Unknown option "${name}". Use ${Object.keys(RULES).join(", ")}.`);
    const expected = RULES[name as keyof typeof RULES].safeParse(value).error?.issues[0].message;
    if (expected) refuse(`Option "${name}" expects ${expected}, but got ${shown(value)}.`);
  }
  return Object.fromEntries(entries) as T;
}

/** Fills in the preset and the default model, and refuses what can be refused before any model loads. */
export function resolveOptions(options: OpenOptions): OpenOptions & { model: string } {
  const { preset } = given(options);
  const resolved = { model: DEFAULT_MODEL, ...(preset && PRESETS[preset]), ...given(options) };
  methodsOf(resolved);
  return resolved;
}

const STAGES = ["summary", "ablation", "probing", "fusion", "foil", "evaluation", "citations"];

/** The methods asked for, each once. */
export function methodsOf({ methods = [], foil }: AnalysisOptions): Method[] {
  const resolved = [...new Set(methods)].map((method) => {
    if (typeof method !== "string") return method;
    return methodNamed(method) ?? refuse(`Unknown method "${method}". Use ${METHOD_NAMES.join(", ")}.`);
  });
  const taken = new Set([...STAGES, "__proto__"]);
  for (const method of resolved) {
    if (taken.has(method.name) || (methodNamed(method.name) ?? method) !== method) {
      refuse(`The name "${method.name}" is taken. Give that method another.`);
    }
    taken.add(method.name);
    if (foil !== undefined && method.contrastive === false) {
      refuse(`"${method.name}" cannot contrast with a foil. Use occlusion or a gradient method.`);
    }
  }
  return resolved;
}

/** Refuses options that would do nothing, since only attribution reads them. */
export function requireMethod(options: AnalysisOptions): void {
  const idle = (["evaluate", "foil", "target", "sample", "sameDecisions"] as const).find(
    (name) => options[name],
  );
  if (idle && !options.methods?.length)
    refuse(`Option "${idle}" needs a method: ${METHOD_NAMES.join(", ")}.`);
}
