import type { Cost } from "../record/record.js";
import type { Operation } from "./addon.js";
import { addCost } from "./meter.js";

/** The batches of one operation. `fill` is the sum of the shares that they took of their limits. */
export interface BatchCounts {
  batches: number;
  rows: number;
  fill: number;
}

/** What a device has done. */
export class Usage implements Cost {
  seconds = 0;
  passes = 0;
  gflop = 0;
  /** By stage, the most working memory that a job used. */
  readonly peakBytes = new Map<string, number>();
  /** The most that one was expected to use. */
  plannedBytes = 0;
  /** By stage, the arithmetic that was done. Work that several stages share counts for the first to ask. */
  readonly stageGflop = new Map<string, number>();
  largestBatch = 0;
  readonly operations = new Map<Operation, BatchCounts>();

  static sum(parts: Usage[]): Usage {
    const sum = new Usage();
    for (const part of parts) {
      addCost(sum, part);
      for (const [stage, bytes] of part.peakBytes) sum.notePeak(stage, bytes);
      for (const [stage, gflop] of part.stageGflop) sum.noteWork(stage, gflop);
      for (const [operation, counts] of part.operations) sum.count(operation, counts);
      sum.plannedBytes = Math.max(sum.plannedBytes, part.plannedBytes);
      sum.largestBatch = Math.max(sum.largestBatch, part.largestBatch);
    }
    return sum;
  }

  count(operation: Operation, { batches, rows, fill }: BatchCounts): void {
    const sum = this.operations.get(operation) ?? { batches: 0, rows: 0, fill: 0 };
    this.operations.set(operation, {
      batches: sum.batches + batches,
      rows: sum.rows + rows,
      fill: sum.fill + fill,
    });
  }

  noteWork(stage: string, gflop: number): void {
    this.stageGflop.set(stage, (this.stageGflop.get(stage) ?? 0) + gflop);
  }

  notePeak(stage: string, bytes: number): void {
    this.peakBytes.set(stage, Math.max(this.peakBytes.get(stage) ?? 0, bytes));
  }
}
