/** The addon's whole surface. binding/operations.cpp is the other side. */
import type { ErrorCode } from "../base/errors.js";
import type { Dtype } from "../record/record.js";

/** The encoder or the decoder. */
export interface Stack {
  layers: number;
  heads: number;
  /** Fewer than `heads`, where several share their keys and values. */
  keyHeads: number;
  headWidth: number;
  /** The width inside a feed-forward block, which a gated one computes twice. */
  inner: number;
  gated: boolean;
  /** Whether each head adds a bias to its attention, by distance. */
  biased?: boolean;
  /** If every layer has a sliding window, the widest: no query sees more keys than this, its own among them. */
  window?: number;
}

interface DecoderShape {
  vocabulary: number;
  /** How many a classifier has. Any other model's last layer gives the vocabulary. */
  labels?: number;
  positions: number;
  width: number;
  decoder: Stack;
  /** A decoder that reads at most this many tokens attends to the encoder's output, and makes no keys or values of it. */
  shortPrefix?: number;
}

export type EncoderDecoderShape = DecoderShape & { kind: "encoder-decoder"; encoder: Stack };

/** A decoder-only model reads the source and then the summary, as one text. */
export type Shape = EncoderDecoderShape | (DecoderShape & { kind: "decoder-only"; encoder?: undefined });

/** A file of binding/models, and the attributes that it reads from `self`. */
export interface Architecture {
  name: string;
  settings: Record<string, number | boolean | string | Float32Array>;
}

/** Where a tensor lies: `offset` in bytes, `shape` and `strides` in elements. */
export interface StoredTensor {
  name: string;
  file: string;
  dtype: string;
  offset: number;
  shape: number[];
  strides: number[];
  /** Whether its file never changes, as in the hub's cache. Only such a file is mapped, and any other is copied. */
  immutable?: boolean;
}

export interface Weight extends StoredTensor {
  /** Merged at load: the weight gains `scale * up @ down`. */
  adapter?: { down: StoredTensor; up: StoredTensor; scale: number };
}

/** All that an engine needs to load a model. */
export interface Network {
  architecture: Architecture;
  shape: Shape;
  weights: Weight[];
  /** Throws if the files have been rewritten since `weights` was read from them. */
  requireUnchanged?: () => void;
}

/**
 * For this source and this prefix, how likely is `tokens[i]` after `positions[i]` of the prefix? Each `i` is a
 * query. A model without an encoder reads the prefix after the source, so its position -1 is the source's last.
 */
export interface Row {
  source: Int32Array;
  prefix: Int32Array;
  positions: Int32Array;
  tokens: Int32Array;
}

/** Makes one row of another: `[from, to)` of the source gives way to `token`, and only `query` is asked. */
export interface Edit {
  from: number;
  to: number;
  token?: number;
  query?: number;
}

/** With `edits`, it stands for a row for each. They are four numbers each, with -1 for a field left out. */
export type EditedRow = Row & { edits?: Int32Array };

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
  /** What an encoder's decoder reads first. Any other goes on from its prompt. */
  start: number;
  ends: number[];
  forcedFirst?: number;
  forcedLast?: number;
  /** Written first, in the place of `forcedFirst` too. */
  given?: number[];
}

/** A straight path from a baseline to a row's source. An empty baseline is the zero vector. */
export interface Path {
  row: Row;
  /** For each query, the token to contrast it with, or -1. */
  foils: Int32Array;
  baseline: Int32Array;
}

/** A row whose source is scaled from `first` up to `end`. The frame around those tokens is read whole. */
export interface DirectPath extends Omit<Path, "baseline"> {
  first: number;
  end: number;
}

/** What a job does with the sources that it reads. */
export interface SourceHandling {
  /** A decoder-only model reads a batch of one row so many tokens at a time. By default it reads all at once. */
  piece?: number;
  /** For each source, the number under which it stays on the device for `integrateDirectly`, or -1. */
  keepAs?: Int32Array;
}

/** Points of a path, from 0 at the baseline to 1 at the source, and the weight of each. */
export interface Quadrature {
  nodes: Float32Array;
  weights: Float32Array;
}

type PlannedRule = Quadrature & { nodesPerPass: number };

/** A stack as the addon wants it: with the arithmetic of one token in one layer, for progress. */
type CountedStack = Stack & { flop: number };

/**
 * Each operation's request. Its answer is one flat array, whose shape the comment gives. Predictions stay on the
 * device, in numbered `slots` of each model. Logits are made for `chunk` queries at a time.
 */
export interface Requests {
  /** [the CPU's threads, the devices of this kind]. With `threads` 0 it takes those of `cores` that are free. */
  start: { name: string; dtype: Dtype; threads: number; cores: number; cudaLibrary: string };
  /** Turns on a GPU's kernel for packed attention, or fails if it does not pass its check. */
  packAttention: { kernel: "flash" | "efficient"; headWidth: number };
  /** [1] */
  freeBytes: object;
  /** [1]: the model's number. */
  load: Network & { shape: { outputs: number; encoder?: CountedStack; decoder: CountedStack } };
  unload: object;
  save: { model: number; path: string; files: { name: string; text: string }[] };
  /** [queries]: each token's log-probability. */
  score: { model: number; rows: EditedRow[]; tempering: Tempering; chunk: number } & SourceHandling;
  /** Fills a slot for each query. */
  predict: { model: number; rows: EditedRow[]; slots: Int32Array } & SourceHandling;
  /** For each row, [queries, source length]. */
  attention: { model: number; rows: Row[] };
  /** [tokens, predictions, 3 + 2 * top]: see binding/engine/scoring.h. */
  compare: {
    predictions: { model: number; slots: Int32Array }[];
    tokens: Int32Array;
    tempering: Tempering;
    top: number;
    chunk: number;
  };
  /** [sources, maxLength]: the tokens written, then -1. `slots` has that shape too, and takes their predictions. */
  generate: { model: number; sources: Int32Array[]; search: Search; slots: Int32Array } & SourceHandling;
  /** [queries, source length + 1]: the scores, then the objective's change along the path. */
  integrate: {
    model: number;
    path: Path;
    rule: PlannedRule;
    embeddings: boolean;
    queriesPerPass: number;
    chunk: number;
  };
  /** [queries of all the paths, longest source]: see binding/engine/direct.h. */
  integrateDirectly: {
    model: number;
    paths: DirectPath[];
    /** The number of each path's kept source. If it is empty, the job reads the sources. */
    kept: Int32Array;
    rule: PlannedRule;
    piece: number;
    /** The source tokens that attention takes at a time. */
    block: number;
    chunk: number;
  };
  /** Frees kept sources. */
  release: { kept: Int32Array };
  multiply: { size: number; times: number };
}

export type Operation = keyof Requests;

export interface JobResult {
  values: Float32Array;
  /** Jobs overlap on a GPU, but no moment counts for two. */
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
  [O in Operation]: (request: Requests[O]) => Job<JobResult & { code?: ErrorCode; cause?: string }>;
} & { stop(): void };

export interface Addon {
  torchVersion: string;
  createEngine(): NativeEngine;
  /** Joins every engine's thread. A process that exits with one running would crash. */
  stopEngines(): void;
}
