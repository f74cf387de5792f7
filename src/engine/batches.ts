/** Which of the waiting rows make the next batch. */
import type { Operation, Requests } from "./addon.js";
import type { Call } from "./call.js";
import type { Limits } from "./limits.js";

export interface Size {
  tokens: number;
  /** Of working memory. */
  bytes: number;
  /** The part of `bytes` that is the source's keys and values. A row that runs alone may exceed the limit by it. */
  sourceBytes?: number;
  flop: number;
  passes: number;
}

/** One kind of native work: how its inputs are sized, put into a request, and answered from the result. */
export interface Kind<O extends Operation, Input, Output> {
  operation: O;
  /** Inputs with the same key may share a batch. Without one, each runs alone. */
  key?: string;
  /** The most inputs in a batch, if that and not their tokens is what bounds it. */
  rows?: number;
  /** Whether a batch takes about as long however few it holds, so that it is worth waiting for more. */
  gathers?: boolean;
  /** Whether its inputs are padded to the largest, so that each takes as much memory as that one. */
  pads?: boolean;
  /** So many inputs go together however long they take, because they share work that a smaller batch would repeat. */
  leastRows?: number;
  size(input: Input, limits: Limits): Size;
  /** What a batch takes for its logits, which come when its layers are done. */
  logitBytes?(inputs: Input[], limits: Limits): number;
  request(inputs: Input[], limits: Limits): Requests[O];
  split(values: Float32Array, inputs: Input[]): Output[];
}

/** Rows that one call asked for together, and that are still to run. */
export interface Waiting<Row> {
  call: Call;
  rows: Row[];
}

export interface Batch<Row> {
  rows: Row[];
  /** The working memory that it is expected to take. */
  bytes: number;
  /** The share that it takes of the limit that it comes nearest to. A batch that left a row out counts as 1. */
  fill: number;
}

/** An interactive call shares no batch with one that has asked for this many times as much. */
const FAR_LARGER = 8;

/** The first rows of a queue, in its order, that keep within the limits. A row above them goes alone. */
export function nextBatch<Row extends Size>(
  queue: readonly Waiting<Row>[],
  kind: Pick<Kind<Operation, unknown, unknown>, "rows" | "pads" | "gathers" | "leastRows">,
  limits: Pick<Limits, "rows" | "tokens" | "flop" | "memory">,
): Batch<Row> {
  const mostRows = limits.rows ?? kind.rows ?? Infinity;
  const mostTokens = mostRows === Infinity ? limits.tokens : Infinity;
  const mostFlop = kind.gathers || limits.rows ? Infinity : limits.flop;
  const first = queue[0].call;
  const rows: Row[] = [];
  let [tokens, flop, sum, largest, bytes, fill] = [0, 0, 0, 0, 0, 0];
  for (const { call, rows: waiting } of queue) {
    if (first.interactive && call.flop > FAR_LARGER * first.flop) continue;
    for (const row of waiting) {
      tokens += row.tokens;
      flop += row.flop;
      const time = rows.length < (kind.leastRows ?? 0) ? 0 : flop / mostFlop;
      [sum, largest] = [sum + row.bytes, Math.max(largest, row.bytes)];
      const needed = kind.pads ? (rows.length + 1) * largest : sum;
      fill = Math.max((rows.length + 1) / mostRows, tokens / mostTokens, time, needed / limits.memory);
      if (fill > 1)
        return rows.length > 0 ? { rows, bytes, fill: 1 } : { rows: [row], bytes: needed, fill: 1 };
      rows.push(row);
      bytes = needed;
    }
  }
  return { rows, bytes, fill };
}
