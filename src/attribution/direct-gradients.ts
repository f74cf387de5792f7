import { gaussLegendre } from "./gauss-legendre.js";
import type { Method } from "./method.js";
import { largestSize } from "./scores.js";

/** Of a row's largest score. The rest is rounding error, and a record holds tens of thousands of scores. */
const DIGITS = 5;

/**
 * Integrates the gradient by each source token's values, from none of them to all, counting only what a decision's
 * own position reads. Nothing then links one decision's gradient to another's, so a step takes one backward pass
 * however long the summary is.
 */
export const directGradients: Method = {
  name: "direct-gradients",
  reads: ["directSteps", "directPath"],
  async attribute(subject) {
    const rows = await subject.integrateDirectly(gaussLegendre(subject.settings.directSteps!));
    return rows.map(withoutNoise);
  },
};

/** Stands for the scores that version 0.3 stored, whose path began at a masked source. */
export const copiedDirectGradients: Method = {
  ...directGradients,
  copied: true,
  attribute() {
    throw new Error(
      "the run's other scores were computed with an earlier version's gradient path, and this document has no stored scores. To compute them all again, give --method direct-gradients and a new folder.",
    );
  },
};

function withoutNoise(scores: (number | null)[]): (number | null)[] {
  const largest = largestSize(scores);
  const unit = 10 ** (Math.floor(Math.log10(largest || 1)) + 1 - DIGITS);
  for (let i = 0; i < scores.length; i++) if (scores[i]) scores[i] = Math.round(scores[i]! / unit) * unit + 0;
  return scores;
}
