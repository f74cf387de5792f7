/** What sumscope must be told of a kind of checkpoint. docs/architecture.md shows how to add one. */
import { z } from "zod";
import { SumscopeError } from "../base/errors.js";
import type { Architecture, Edit, Row, Shape } from "../engine/addon.js";
import type { Rows } from "../engine/model.js";
import type { Frame } from "../engine/scorer.js";
import type { Sides, Tokenizer } from "../text/tokenizer.js";

export interface Family {
  /** The values of `model_type` in config.json that it takes. */
  types: readonly string[];
  describe(model: ModelFiles): Description | Promise<Description>;
}

export interface ModelFiles {
  name: string;
  /** config.json, checked against what a family needs of it. */
  config<T>(schema: z.ZodType<T>): T;
  tokenizer: Tokenizer;
}

/** A tensor that the architecture reads. */
export interface TensorSpec {
  name: string;
  shape: number[];
  /** For one that a checkpoint holds as some rows of another tensor, from `firstRow` on, or transposed. */
  within?: { name: string; shape: number[]; firstRow?: number; transposed?: boolean };
  /** Where else to look, if a checkpoint has nothing under that name. */
  aliases?: string[];
  optional?: boolean;
}

export interface Description {
  architecture: Architecture;
  shape: Shape;
  /** Queries, keys and values must be neighbours here to be computed in one product. */
  tensors: TensorSpec[];
  /** What transformers' config class assumes for generation where config.json is silent. */
  generation: Record<string, number | number[]>;
  /** The token with which its chat template ends an answer. It ends a summary, whatever the settings say. */
  endOfTurn?: number;
  /** The longest summary where the checkpoint's generation settings name none. Default: transformers' 20 tokens. */
  newTokens?: number;
  /** Of the options. Without `lm`, the summarizer is its own language model. */
  defaults: { lm?: string; prompt?: string; maxSourceTokens: number; steps?: number };

  /** All that it reads around a source, for the text on the two sides of it in the prompt. */
  wrap: (sides: Sides) => Wrapping;
  /** A token that a decoder may write before every summary without being forced to. The paper's read it alone. */
  bos?: number;
  /** The codes of languages, one of which begins every summary. */
  languages?: number[];
  /** The id that stands in for a masked token. */
  filler: number;
  /** How much of the vocabulary is compared with other models. Default: all of it. */
  comparable?: number;
  /** The rows that ask it, as LM∅, for each token of a summary. Without them, `notLanguageModel` says why. */
  languageRows?: (summary: readonly number[], written: Writing) => Rows[];
  /** A second way to ask, which suits some checkpoints better: the decoder continues the summary, with no source. */
  continuingRows?: Description["languageRows"];
  notLanguageModel?: string;

  /** The same checkpoint as a classifier of pairs of texts, if the family has such a form. */
  classifier?(): Classifier;

  /** The most tokens of a summary, where its positions are no limit on the work. */
  longestSummary?: number;
  /** The names of rules of its own that older records were made without: see `Outline.conventions`. */
  conventions?: string[];
  /** Whether `wrap` puts the prompt in a chat template. */
  chat?: boolean;
  /** Whether its summaries may have line breaks, which a supplied one then keeps. */
  writesLines?: boolean;
  /** How its vocabulary spells a line break, if not as one. */
  lineBreak?: string;
  /** Whether its activations pass the range of fp16. */
  overflowsFp16?: boolean;
  /** The longest input that it can read without a setting that we lack. */
  lacks?: { setting: string; beyond: number };
}

/** The text around a source, and the ids around that. */
export interface Wrapping extends Sides {
  first: number[];
  last: number[];
  /** Whether the summary follows `after` in one text. */
  continues?: boolean;
  /** Whether `before` has the ids that it has alone. */
  headApart?: boolean;
  /** Whether a chat template drops the blank space at the text's start, and at its end. */
  trims?: { start: boolean; end: boolean };
  conventions?: string[];
}

/** How a summary was written: the summarizer's tokenizer and opening, and the first token of each sentence. */
export interface Writing {
  tokenizer: Tokenizer;
  opening: readonly number[];
  sentenceStarts: readonly number[];
}

export interface Classifier extends Pick<Description, "shape" | "tensors"> {
  labels: string[];
  /** The row whose last position tells how the second text stands to the first. */
  rowOf(first: readonly number[], second: readonly number[]): Pick<Row, "source" | "prefix">;
}

export const positiveSize = z.int().positive();

/** For what a schema cannot see in one setting alone. */
export function misconfigured(name: string, cause: string): never {
  throw new SumscopeError("INVALID_MODEL", `Cannot use config.json of ${name}: ${cause}.`);
}

/** The id of a token that the family cannot do without. */
export function requireTokenId({ name, tokenizer }: ModelFiles, spelling: string): number {
  const id = tokenizer.idOf(spelling);
  if (id !== undefined) return id;
  throw new SumscopeError(
    "INVALID_MODEL",
    `The tokenizer does not belong to ${name}: it has no token ${spelling}.`,
  );
}

/** The embeddings of an encoder and a decoder, and the output layer. A tied one is stored once, under any name. */
export function* embeddings(shape: Shape, tied: boolean): Generator<TensorSpec> {
  const inputs = ["shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"];
  const aliases = tied ? [...inputs, "lm_head.weight"] : inputs;
  for (const name of inputs.slice(1)) yield { name, shape: [shape.vocabulary, shape.width], aliases };
  yield { name: "lm_head.weight", shape: [shape.vocabulary, shape.width], aliases: tied ? aliases : [] };
}

/**
 * LM∅ by filling a mask: for each token, the encoder reads the summary so far between `head` and `tail`, which starts
 * with the mask. The decoder reads `opening`, and if it `repeats` its input, the summary so far too.
 */
export function fillingRows(
  summary: readonly number[],
  { head, tail, opening }: Frame,
  repeats: boolean,
): Rows {
  const row = {
    source: new Int32Array(head.concat(summary, tail)),
    prefix: new Int32Array(repeats ? opening.concat(summary) : opening),
    positions: new Int32Array(summary.map((_, decision) => opening.length - 1 + (repeats ? decision : 0))),
    tokens: new Int32Array(summary),
  };
  const end = head.length + summary.length;
  return { row, edits: summary.map((_, query): Edit => ({ from: head.length + query, to: end, query })) };
}
