// The methods that try subsets of the sentences, on models whose answers are known.
import test from "ava";
import { lasso } from "../../dist/attribution/lasso.js";
import { sentenceShapley } from "../../dist/attribution/sentence-shapley.js";
import { sentenceSurrogate } from "../../dist/attribution/sentence-surrogate.js";
import { near } from "../support/agreement.js";

const sum = (values) => values.reduce((a, b) => a + b);

/** Sentence i is two tokens with the id i. `model` gets whether each sentence is there, as 0 or 1. */
async function scores(method, count, model, settings = {}) {
  const all = [...Array(count).keys()];
  const asked = new Set();
  const [{ sentences }] = await method.attribute({
    source: {
      tokens: all.flatMap((id) => [{ id }, { id }]),
      sentences: all.map((i) => ({ tokens: [2 * i, 2 * i + 2] })),
    },
    decisions: [0],
    settings: { seed: 0, samples: 64, ...settings },
    async objective(ids) {
      asked.add(ids.join());
      return [model(all.map((id) => Number(ids.includes(id))))];
    },
  });
  return { sentences, passes: asked.size };
}

test("the Lasso is scikit-learn's", async (t) => {
  const features = [
    [1, 0, 1, 1, 0, 0, 1, 0],
    [1, 1, 0, 1, 0, 1, 1, 1],
    [0, 0, 1, 0, 1, 1, 0, 1],
    [1, 1, 1, 1, 1, 1, 1, 1],
  ];
  const targets = [3.1, -0.4, 2.2, 2.9, -1.5, 0.3, 3.4, -0.2];
  // Lasso(alpha=0.3, tol=1e-12) after StandardScaler, with the weights divided by the scales.
  near(t, await lasso(features, targets, 0.3), [2.75, 0.473846, 0, 0.0], 1e-5);
});

test("the surrogate finds the weights of a model whose log-odds are linear", async (t) => {
  const logP = (has) => -Math.log1p(Math.exp(-(4 * has[2] - 1.5 * has[7] - 2)));
  const { sentences, passes } = await scores(sentenceSurrogate, 12, logP);
  // The penalty takes 0.01 over a mask's deviation of 0.5 from each weight.
  near(t, sentences, [0, 0, 3.98, 0, 0, 0, 0, -1.48, 0, 0, 0, 0], 0.005);
  t.true(passes > 60 && passes <= 64);
});

test("the surrogate takes a contrast as it is, and survives certainty", async (t) => {
  near(
    t,
    (await scores(sentenceSurrogate, 3, (has) => 3 * has[1], { foil: "x" })).sentences,
    [0, 2.98, 0],
    0.005,
  );
  const { sentences } = await scores(sentenceSurrogate, 3, (has) => (has[0] ? 0 : -5));
  t.true(sentences.every(Number.isFinite) && sentences[0] > 15);
});

test("Shapley values are exact when the samples cover every subset", async (t) => {
  // The glove game: one left glove, two right ones, and a bystander.
  const { sentences, passes } = await scores(sentenceShapley, 4, (has) => has[0] * (has[1] | has[2]), {
    samples: 16,
  });
  near(t, sentences, [2 / 3, 1 / 6, 1 / 6, 0], 1e-12);
  t.is(passes, 16);
});

test("sampled Shapley values are exact for single sentences and pairs", async (t) => {
  const { sentences } = await scores(
    sentenceShapley,
    20,
    (has) => 2 * has[3] + (has[5] | has[11]) - 4 * has[0] * has[19],
  );
  near(t, sentences, Object.assign(Array(20).fill(0), { 3: 2, 5: 0.5, 11: 0.5, 0: -2, 19: -2 }), 1e-12);
});

test("Shapley values keep their sum and their budget, for any number of sentences", async (t) => {
  const tangled = (has) => Math.sin(sum(has.map((bit, i) => bit * (i + 1) ** 0.5)));
  for (const count of [1, 2, 6, 7, 33, 63, 64, 200]) {
    for (const samples of [2, 3, 64]) {
      const { sentences, passes } = await scores(sentenceShapley, count, tangled, { samples });
      near(t, sum(sentences), tangled(Array(count).fill(1)), 1e-9);
      t.true(passes <= samples, `${passes} passes for ${count} sentences`);
    }
  }
});
