import { gaussLegendre } from "./gauss-legendre.js";
import type { GradientPath, Method } from "./method.js";

/** Gradients integrated from a wholly masked source. Exactly integrated, they would sum to the difference. */
function integratedGradientsAt(layer: GradientPath["layer"], name: string): Method {
  return {
    name,
    reads: ["steps"],
    async attribute(subject) {
      const rule = gaussLegendre(subject.settings.steps);
      const integrals = await subject.integrate({ layer, baseline: "masked", ...rule });
      return integrals.map(({ scores, difference }) => {
        const error = Math.abs(scores.reduce((sum, score) => sum + score) - difference);
        return { tokens: scores.slice(1, -1), completeness: { error, difference } };
      });
    },
  };
}

export const integratedGradients = integratedGradientsAt("encoder", "integrated-gradients");
export const integratedGradientsEmbedding = integratedGradientsAt(
  "embedding",
  "integrated-gradients-embedding",
);
