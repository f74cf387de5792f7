import type { GradientPath, Method } from "./method.js";

/** Input times gradient: the path from zero, sampled only at its end. */
function inputGradientAt(layer: GradientPath["layer"], name: string): Method {
  return {
    name,
    async attribute(subject) {
      const integrals = await subject.integrate({ layer, baseline: "zero", nodes: [1], weights: [1] });
      return integrals.map(({ tokens }) => tokens);
    },
  };
}

export const inputGradient = inputGradientAt("encoder", "input-gradient");
export const inputGradientEmbedding = inputGradientAt("embedding", "input-gradient-embedding");
