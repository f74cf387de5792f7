export interface Limits {
  rows: number;
  /** Working memory, in bytes. */
  memory: number;
}

/** What batching needs to know of a row. */
export interface Footprint {
  /** Of its source. */
  length: number;
  bytes: number;
}

/** Attention pads every source to the batch's longest, so a far shorter one waits for the next batch. */
const isFarShorter = (length: number, longest: number): boolean => longest > 2 * length + 64;

/** Cuts rows into batches of similar length, longest first. A row above the memory limit goes alone. */
export function planBatches<T extends Footprint>(rows: readonly T[], limits: Limits): T[][] {
  const batches: T[][] = [];
  let widest = 0;
  for (const row of rows.toSorted((a, b) => b.length - a.length)) {
    const batch = batches.at(-1);
    widest = Math.max(widest, row.bytes);
    const fits = batch && batch.length < limits.rows && (batch.length + 1) * widest <= limits.memory;
    if (fits && !isFarShorter(row.length, batch[0].length)) {
      batch.push(row);
    } else {
      batches.push([row]);
      widest = row.bytes;
    }
  }
  return batches;
}

export function batchBytes(batch: readonly Footprint[]): number {
  return batch.length * batch.reduce((widest, row) => Math.max(widest, row.bytes), 0);
}
