/** What sumscope must be told of a kind of checkpoint. docs/families.md shows how to add one. */
import { z } from "zod";
import type { Architecture, Edit, Row, Search, Shape } from "../engine/addon.js";
import type { Rows } from "../engine/model.js";
import type { Frame } from "../engine/scorer.js";
import { SumscopeError } from "../errors.js";
import type { Tokenizer } from "../text/tokenizer.js";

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
  generation: Record<string, number>;
  /** The longest summary where the checkpoint's generation settings name none. Default: transformers' 20 tokens. */
  newTokens?: number;
  /** Of the options. Without `lm`, the summarizer is its own language model. */
  defaults: { lm?: string; prompt?: string; maxSourceTokens: number; steps?: number };

  /** The ids around a source, for the text on the two sides of it in the prompt. */
  frame: (before: string, after: string) => Promise<Pick<Frame, "head" | "tail">>;
  /** A token that a decoder may write before every summary without being forced to. The paper's read it alone. */
  bos?: number;
  /** The id that stands in for a masked token. */
  filler: number;
  /** How much of the vocabulary is compared with other models. Default: all of it. */
  comparable?: number;
  /** The rows that ask it, as LM∅, for each token of a summary. Without them, `notLanguageModel` says why. */
  languageRows?(summary: readonly number[], summarizer: { tokenizer: Tokenizer; search: Search }): Rows;
  notLanguageModel?: string;

  /** The same checkpoint as a classifier of pairs of texts, if the family has such a form. */
  classifier?(): Classifier;

  /** Whether `frame` puts the prompt in a chat template. */
  chat?: boolean;
  /** Whether its summaries may have line breaks, which a supplied one then keeps. */
  writesLines?: boolean;
  /** Whether its activations pass the range of fp16. */
  overflowsFp16?: boolean;
  /** The longest input that it can read without a setting that we lack. */
  lacks?: { setting: string; beyond: number };
}

export interface Classifier extends Pick<Description, "shape" | "tensors"> {
  labels: string[];
  /** The row whose last position tells how the second text stands to the first. */
  rowOf(first: readonly number[], second: readonly number[]): Pick<Row, "source" | "prefix">;
}

export const size = z.int().positive();

/** The id of a token that the family cannot do without. */
export function requireToken({ name, tokenizer }: ModelFiles, spelling: string): number {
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

/** A frame of the prompt's two sides, between these tokens. */
export async function frameBetween(
  { tokenizer }: ModelFiles,
  [first, last]: [first: number[], last: number[]],
  before: string,
  after: string,
): Promise<Pick<Frame, "head" | "tail">> {
  const [head, tail] = await Promise.all(
    [before, after].map(async (side) => (side ? tokenizer.encodeControls(side) : [])),
  );
  return { head: [...first, ...head], tail: [...tail, ...last] };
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
