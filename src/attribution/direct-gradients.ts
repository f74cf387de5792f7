import { gaussLegendre } from "./gauss-legendre.js";
import type { Method } from "./method.js";
import { largestSize } from "./scores.js";

/** Of a row's largest score. The rest is rounding error, and a record holds tens of thousands of scores. */
const DIGITS = 5;

/**
 * Integrated gradients, counting only what a decision's own position reads of the source. Nothing then links one
 * decision's gradient to another's, so a step takes one backward pass however long the summary is.
 */
export const directGradients: Method = {
  name: "direct-gradients",
  reads: ["directSteps"],
  async attribute(subject) {
    const rows = await subject.integrateDirectly(gaussLegendre(subject.settings.directSteps!));
    return rows.map(withoutNoise);
  },
};

function withoutNoise(scores: (number | null)[]): (number | null)[] {
  const largest = largestSize(scores);
  const unit = 10 ** (Math.floor(Math.log10(largest || 1)) + 1 - DIGITS);
  for (let i = 0; i < scores.length; i++) if (scores[i]) scores[i] = Math.round(scores[i]! / unit) * unit + 0;
  return scores;
}
