/** What bounds a batch, and how much is kept in flight to fill one. */
export interface Limits {
  /** The caller's limit on every batch's rows. It takes the place of `tokens`, `flop` and `searches`. */
  rows?: number;
  tokens: number;
  /** The arithmetic of one job. It stands for the time for which the job keeps a newer call waiting. */
  flop: number;
  /** The documents of one search. */
  searches: number;
  /** Working memory, in bytes. */
  memory: number;
  /** The most queries whose logits are made at once. */
  logits: number;
  /** The most source tokens that direct gradients attend to at once. A CPU's block should stay in its cache. */
  block: number;
  /** From this many tokens up, reading a source twice costs more than waiting for room to keep it. */
  longSource: number;
  /** Whether a kernel call costs more than the arithmetic of a small one, so that it pays to repeat work. */
  launchBound: boolean;
  /** The jobs handed to the addon at once, so that the device never waits for JavaScript. */
  jobs: number;
  /** The documents in flight in a data set. */
  documents: number;
}

/** The paper's batch, which its Table 7 is measured at. */
export const OCCLUSION_ROWS = 100;

/** A job should take about two seconds, at 100 GFLOP/s for each thread. More makes a CPU no faster. */
export function cpuLimits(threads: number): Limits {
  return {
    tokens: 8192,
    flop: 2 * 100e9 * threads,
    searches: 4,
    memory: 2 ** 30,
    logits: 512,
    block: 512,
    longSource: 1024,
    launchBound: false,
    jobs: 2,
    documents: 4,
  };
}

/** Use 60% of the free GPU memory, to leave room for underestimates and fragmentation. */
export const gpuMemoryLimit = (freeBytes: number): number => 0.6 * freeBytes;

/** A job should take about half a second, at 100 TFLOP/s. */
export function gpuLimits(freeBytes: number): Limits {
  return {
    tokens: 65_536,
    flop: 0.5 * 100e12,
    searches: 256,
    memory: gpuMemoryLimit(freeBytes),
    logits: 4096,
    block: 8192,
    // A search of many documents gains more than a second reading costs.
    longSource: Infinity,
    launchBound: true,
    jobs: 3,
    // One search's documents are analysed while the next one's gather.
    documents: 512,
  };
}
