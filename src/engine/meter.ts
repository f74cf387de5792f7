import type { Cost } from "../record/record.js";
import type { Call } from "./call.js";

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
