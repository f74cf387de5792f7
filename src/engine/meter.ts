import type { Cost } from "../record.js";

/** Follows one stage of one document: how far it has come, what it has cost, and whether it is still wanted. */
export class Meter {
  readonly cost: Cost = { seconds: 0, passes: 0, gflop: 0 };
  #done = 0;
  #total = 0;

  constructor(
    readonly stage: string,
    readonly signal: AbortSignal,
    private readonly report?: (done: number, total: number) => void,
  ) {}

  expect(flop: number): void {
    this.#total += flop;
  }

  advance(flop: number): void {
    this.#done += flop;
  }

  /** Tells the listener, in GFLOP. */
  show(): void {
    if (!this.signal.aborted) this.report?.(Math.min(this.#done, this.#total) / 1e9, this.#total / 1e9);
  }

  charge({ seconds, passes, gflop }: Cost): void {
    this.cost.seconds += seconds;
    this.cost.passes += passes;
    this.cost.gflop += gflop;
  }
}
