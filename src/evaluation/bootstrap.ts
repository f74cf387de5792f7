/**
 * A Poisson bootstrap over documents, in constant memory: each resample holds each document a Poisson(1) number of
 * times, which can be drawn as the document goes by. A document's decisions stay together, since they are not independent.
 */
import { seededUniforms } from "../base/random.js";

/** A mean over decisions, or a difference of two. */
export interface Estimate {
  mean: number;
  /** 95%, from resampling documents. Null for a single document. */
  interval: [number, number] | null;
}

/** A figure, and its value in each resample. */
export interface Resampled {
  value: number;
  resamples: Float64Array;
  documents: number;
}

const RESAMPLES = 2000;

/** How often each resample draws a document. It depends on the key alone, so the order of the documents does not matter. */
export function drawsOf(...key: (string | number)[]): number[] {
  return seededUniforms(RESAMPLES, "bootstrap", ...key).map(poisson);
}

/** The means of several quantities over the same decisions. */
export class Bootstrap {
  decisions = 0;
  documents = 0;
  readonly #totals: number[] = []; // [quantity]
  readonly #resampledTotals: Float64Array[] = []; // [quantity][resample]
  readonly #resampledDecisions = new Float64Array(RESAMPLES);

  /** Takes one document: how many decisions it has, and each quantity's sum over them. */
  add(decisions: number, totals: readonly number[], draws: readonly number[]): void {
    this.decisions += decisions;
    this.documents++;
    addDrawn(this.#resampledDecisions, decisions, draws);
    totals.forEach((total, quantity) => {
      this.#totals[quantity] = (this.#totals[quantity] ?? 0) + total;
      addDrawn((this.#resampledTotals[quantity] ??= new Float64Array(RESAMPLES)), total, draws);
    });
  }

  mean(quantity: number): Resampled {
    return {
      value: this.#totals[quantity] / this.decisions,
      resamples: this.#resampledTotals[quantity].map((total, i) => total / this.#resampledDecisions[i]),
      documents: this.documents,
    };
  }
}

/** A paired difference, if both saw each document with the same draws. */
export function pairedDifference(first: Resampled, second: Resampled): Resampled {
  return {
    ...first,
    value: first.value - second.value,
    resamples: first.resamples.map((value, i) => value - second.resamples[i]),
  };
}

export function estimateOf({ value, resamples, documents }: Resampled): Estimate {
  const sorted = resamples.filter(Number.isFinite).sort(); // a resample may hold no document
  const tail = Math.floor(0.025 * sorted.length);
  return {
    mean: withoutRoundingNoise(value),
    interval:
      documents > 1
        ? [withoutRoundingNoise(sorted[tail]), withoutRoundingNoise(sorted[sorted.length - 1 - tail])]
        : null,
  };
}

/** The sums of the columns. */
export function totalsOf(rows: readonly (readonly number[])[]): number[] {
  return rows[0].map((_, column) => rows.reduce((sum, row) => sum + row[column], 0));
}

function addDrawn(sums: Float64Array, value: number, draws: readonly number[]): void {
  for (let i = 0; i < sums.length; i++) sums[i] += draws[i] * value;
}

/** The inverse of Poisson(1)'s distribution function. */
function poisson(uniform: number): number {
  let count = 0;
  for (let mass = Math.exp(-1); uniform >= mass; mass /= ++count) uniform -= mass;
  return count;
}

/** Drops the digits that the order of addition decides. */
function withoutRoundingNoise(value: number): number {
  return Number(value.toFixed(8)) + 0;
}
