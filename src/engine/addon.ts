/** The addon's whole surface. binding/addon.cpp is the other side. */
import type { ErrorCode } from "../errors.js";
import type { Dtype } from "../record.js";

export interface Stack {
  layers: number;
  heads: number;
  /** The width inside a feed-forward block. */
  inner: number;
}

export interface Shape {
  vocabulary: number;
  positions: number;
  width: number;
  encoder: Stack;
  decoder: Stack;
  embeddingScale: number;
  activation: string;
}

/** Where a tensor lies: `offset` in bytes, `shape` and `strides` in elements. */
export interface StoredTensor {
  name: string;
  file: string;
  dtype: string;
  offset: number;
  shape: number[];
  strides: number[];
}

/** For this source and this prefix, how likely is `tokens[i]` after `positions[i]` of the prefix? */
export interface Row {
  source: Int32Array;
  prefix: Int32Array;
  positions: Int32Array;
  tokens: Int32Array;
}

/** Logits are cut to `vocabulary` entries and divided by `temperature` before the softmax. */
export interface Tempering {
  temperature: number;
  vocabulary: number;
}

export interface Search {
  beams: number;
  minLength: number;
  maxLength: number;
  noRepeatNgram: number;
  lengthPenalty: number;
  repetitionPenalty: number;
  /** Stop when there are `beams` summaries, or only when a better one is also unlikely, or impossible. */
  stop: "full" | "unlikely" | "impossible";
  start: number;
  end: number;
  forcedFirst?: number;
  forcedLast?: number;
}

/** See binding/engine/gradients.h. */
export interface Path {
  row: Row;
  foils: Int32Array;
  baseline: Int32Array;
  embeddings: boolean;
  nodes: Float32Array;
  weights: Float32Array;
  nodesPerPass: number;
}

/** Each operation's request, and the names of the flat arrays that it returns. A query is a position of a row. */
export interface Operations {
  start: [{ name: string; dtype: Dtype; threads: number; cudaLibrary: string }, "freeBytes" | "threads"];
  load: [{ shape: Shape; tensors: StoredTensor[] }, "model" | "freeBytes"];
  unload: [object, never];
  save: [{ model: number; path: string; files: { name: string; text: string }[] }, never];
  /** [queries, 2]: the token's own log-probability, and the tempered one. */
  score: [{ model: number; rows: Row[]; tempering: Tempering }, "values"];
  /** [queries, width] */
  states: [{ model: number; rows: Row[] }, "values"];
  /** [queries, longest source] */
  attention: [{ model: number; rows: Row[] }, "values"];
  /** [predictions, tokens], and [predictions, tokens, top] for the last two. */
  compare: [
    {
      predictions: { model: number; states: Float32Array }[];
      tokens: Int32Array;
      tempering: Tempering;
      top: number;
    },
    "distance" | "probability" | "logProbability" | "topIds" | "topProbabilities",
  ];
  /** [sources], then [all their tokens] and [all their tokens, width]. */
  generate: [
    { model: number; sources: Int32Array[]; search: Search; opening: Int32Array },
    "lengths" | "ids" | "states",
  ];
  /** [queries, source length] and [queries] */
  integrate: [{ model: number; path: Path }, "scores" | "difference"];
  multiply: [{ size: number; times: number }, "corner"];
}

export type Operation = keyof Operations;
export type Request<O extends Operation> = Operations[O][0];
export type Arrays<O extends Operation> = Record<Operations[O][1], Float32Array>;

export interface Outcome<O extends Operation> {
  arrays: Arrays<O>;
  seconds: number;
  /** The most tensor memory that the job held, beyond the weights. */
  peakBytes: number;
}

export interface Job<Result> {
  result: Promise<Result>;
  cancel(): void;
  /** The arithmetic done so far. */
  flop(): number;
}

export type NativeEngine = {
  [O in Operation]: (request: Request<O>) => Job<Outcome<O> & { code?: ErrorCode; cause?: string }>;
} & { stop(): void };

export interface Addon {
  torchVersion: string;
  createEngine(): NativeEngine;
  /** Joins every engine's thread. A process that exits with one running would crash. */
  stopEngines(): void;
}
