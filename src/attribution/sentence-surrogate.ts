import { nextTurn } from "../base/turns.js";
import { lasso } from "./lasso.js";
import type { Method } from "./method.js";
import { drawsFor, valuesOf } from "./subsets.js";

const PENALTY = 0.01;
/** A log-probability in fp32 cannot tell a smaller chance of another token from none. */
const LEAST_REST = 2 ** -24;

const logOdds = (logP: number): number => logP - Math.log(Math.max(-Math.expm1(logP), LEAST_REST));

/** ContextCite (Cohen-Wang et al., 2024): a sparse linear model of the token's log-odds, over random halves. */
export const sentenceSurrogate: Method = {
  name: "sentence-surrogate",
  scores: "sentences",
  reads: ["seed", "samples"],
  async attribute(subject) {
    const sentences = [...subject.source.sentences.keys()];
    const masks = Array.from({ length: subject.settings.samples! }, (_, sample) =>
      drawsFor(subject, sample).map((draw) => draw < 0.5),
    );
    const subsets = masks.map((mask) => sentences.filter((sentence) => mask[sentence]));
    const features = sentences.map((sentence) => masks.map((mask) => Number(mask[sentence])));
    const fits = [];
    for (const values of await valuesOf(subject, subsets)) {
      // Against a foil, the objective is log-odds already.
      const targets = subject.settings.foil === undefined ? values.map(logOdds) : values;
      await nextTurn();
      fits.push({ sentences: await lasso(features, targets, PENALTY) });
    }
    return fits;
  },
};
