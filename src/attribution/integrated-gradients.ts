import { isUnconverged } from "./attribute.js";
import { gaussLegendre } from "./gauss-legendre.js";
import type { Attribution, GradientPath, Method, Subject } from "./method.js";

/** Gradients integrated from a wholly masked source. Exactly integrated, they would sum to the difference. */
function integratedGradientsAt(layer: GradientPath["layer"], name: string): Method {
  /** The decisions whose sum is far off are integrated again, with twice the steps. */
  async function integrate(subject: Subject, steps: number, mostSteps: number): Promise<Attribution[]> {
    const integrals = await subject.integrate({ layer, baseline: "masked", ...gaussLegendre(steps) });
    const results = integrals.map(({ tokens, sum, difference }) => ({
      tokens,
      completeness: { error: Math.abs(sum - difference), difference },
    }));
    const rough = subject.decisions.filter((_, i) => isUnconverged(results[i].completeness));
    if (rough.length === 0 || 2 * steps > mostSteps) return results;
    const refined = await integrate(subject.about(subject.source, rough), 2 * steps, mostSteps);
    return subject.decisions.map((decision, i) => refined[rough.indexOf(decision)] ?? results[i]);
  }

  return {
    name,
    reads: layer === "encoder" ? ["steps", "mostSteps"] : ["steps"],
    attribute(subject) {
      const { steps, mostSteps = steps } = subject.settings;
      return integrate(subject, steps, layer === "encoder" ? mostSteps : steps);
    },
  };
}

export const integratedGradients = integratedGradientsAt("encoder", "integrated-gradients");
export const integratedGradientsEmbedding = integratedGradientsAt(
  "embedding",
  "integrated-gradients-embedding",
);
