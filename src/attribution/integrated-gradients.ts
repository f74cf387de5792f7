import { gaussLegendre } from "./gauss-legendre.js";
import type { GradientPath, Method } from "./method.js";

export const STEPS = { steps: { help: "of integrated gradients", default: 16, least: 1, most: 1024 } };

/** Gradients integrated from a wholly masked source. Exactly integrated, they would sum to the difference. */
function integratedGradientsAt(layer: GradientPath["layer"], name: string): Method {
  return {
    name,
    options: STEPS,
    async attribute(subject) {
      const rule = gaussLegendre(subject.settings.steps);
      const integrals = await subject.integrate({ layer, baseline: "masked", ...rule });
      return integrals.map(({ tokens, scores, difference }) => {
        const error = Math.abs(scores.reduce((sum, score) => sum + score) - difference);
        return { tokens, completeness: { error, difference } };
      });
    },
  };
}

export const integratedGradients = integratedGradientsAt("encoder", "integrated-gradients");
export const integratedGradientsEmbedding = integratedGradientsAt(
  "embedding",
  "integrated-gradients-embedding",
);
