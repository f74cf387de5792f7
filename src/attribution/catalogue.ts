import { attention } from "./attention.js";
import { directGradients } from "./direct-gradients.js";
import { guidedOcclusion } from "./guided-occlusion.js";
import { inputGradient, inputGradientEmbedding } from "./input-gradient.js";
import { integratedGradients, integratedGradientsEmbedding } from "./integrated-gradients.js";
import { lead } from "./lead.js";
import type { Method } from "./method.js";
import { occlusion } from "./occlusion.js";
import { random } from "./random.js";
import { sentenceOcclusion } from "./sentence-occlusion.js";
import { sentenceShapley } from "./sentence-shapley.js";
import { sentenceSurrogate } from "./sentence-surrogate.js";
import { twoStage } from "./two-stage.js";

const METHODS: readonly Method[] = [
  random,
  lead,
  occlusion,
  sentenceOcclusion,
  sentenceSurrogate,
  sentenceShapley,
  attention,
  inputGradient,
  integratedGradients,
  directGradients,
  inputGradientEmbedding,
  integratedGradientsEmbedding,
  guidedOcclusion,
  ...[occlusion, attention, inputGradient, integratedGradients].map(twoStage),
];

export const METHOD_NAMES = METHODS.map(({ name }) => name);

export function methodNamed(name: string): Method | undefined {
  return METHODS.find((method) => method.name === name);
}
