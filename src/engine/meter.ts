import type { Cost } from "../record.js";

/** Documents that come one after another. While more can come, their searches wait for one another. */
export class Stream {
  /** Whether its input has more. */
  open = true;
  /** Those that have come, but have not yet asked for anything. */
  readonly preparing = new Set<Call>();

  get expectsMore(): boolean {
    return this.open || this.preparing.size > 0;
  }
}

/** One document's analysis, as the scheduler sees it. Its signal also fires when it has ended. */
export class Call {
  /** The arithmetic that it has asked for. */
  flop = 0;
  /** The scheduler's clock when it first asked. */
  start?: number;
  /** The most working memory that a batch with its rows used. */
  peakBytes = 0;

  constructor(
    readonly signal: AbortSignal,
    readonly stream?: Stream,
  ) {
    stream?.preparing.add(this);
    signal.addEventListener("abort", () => stream?.preparing.delete(this));
  }
}

/** Follows one stage of one call: how far it has come, and what it has cost. */
export class Meter {
  readonly cost: Cost = { seconds: 0, passes: 0, gflop: 0 };
  #done = 0;
  #total = 0;

  constructor(
    readonly stage: string,
    readonly call: Call,
    readonly report?: (done: number, total: number) => void,
  ) {}

  expect(flop: number): void {
    this.#total += flop;
    this.call.flop += flop;
  }

  advance(flop: number): void {
    this.#done += flop;
  }

  /** Tells the listener, in GFLOP. */
  show(): void {
    if (!this.call.signal.aborted) this.report?.(Math.min(this.#done, this.#total) / 1e9, this.#total / 1e9);
  }

  charge(cost: Cost): void {
    addCost(this.cost, cost);
  }
}

export function addCost(sum: Cost, { seconds, passes, gflop }: Cost): void {
  sum.seconds += seconds;
  sum.passes += passes;
  sum.gflop += gflop;
}
