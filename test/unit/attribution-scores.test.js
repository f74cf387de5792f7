// Modes, budgets, rankings and quadrature: the arithmetic that needs no model.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { masked, onlyTokens } from "../../dist/ablation/partial.js";
import { modeOf } from "../../dist/ablation/regions.js";
import { gaussLegendre } from "../../dist/attribution/gauss-legendre.js";
import { readScores } from "../../dist/attribution/outside-scores.js";
import { averageToSentences, ranking, spanScores, tokenRanking } from "../../dist/attribution/scores.js";
import { fillBudget } from "../../dist/evaluation/fill.js";
import { sumToWords } from "../../dist/text/words.js";
import { scratch } from "../support/scratch.js";

test("the regions and their borders", (t) => {
  const distances = [0.49, 0.5, 1.49, 1.5];
  t.deepEqual(
    distances.toReversed().map((y) => distances.map((x) => modeOf(x, y)).join(" ")),
    ["PT CTX CTX CTX", "OTHER CTX CTX CTX", "OTHER CTX CTX CTX", "LM OTHER OTHER FT"],
  );
});

test("the paper's Appendix C", (t) => {
  const source = { tokens: ["Bur", "berry", " bets", " on", " new", " branding"].map((id) => ({ id })) };
  const chosen = (budget) => fillBudget(ranking([0.9, 0.1, 0.2, 0, 0.8, 0.3]), budget);
  t.is(onlyTokens(source, chosen(4), ",").join(""), "Burberry, on new");
  t.is(masked(source, chosen(4), "#").join(""), "## bets## branding");
  t.is(onlyTokens(source, chosen(5), ",").join(""), "Burberry, on new branding");
  t.is(masked(source, chosen(5), "#").join(""), "## bets###");
});

test("a budget is spent in full, grows by one token at a time, and buys only top tokens and their neighbours", (t) => {
  const property = fc.property(
    fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 1, maxLength: 30 }),
    fc.nat(35),
    (scores, budget) => {
      const order = ranking(scores);
      const [chosen, more] = [fillBudget(order, budget), fillBudget(order, budget + 1)];
      t.is(chosen.length, Math.min(budget, scores.length));
      t.true(chosen.every((position, i) => position in scores && (i === 0 || chosen[i - 1] < position)));
      t.true(chosen.every((position) => more.includes(position)));
      t.true(more.includes(scores.indexOf(Math.max(...scores))));
      const firstLeftOut = order.findIndex((position) => !chosen.includes(position));
      const seeds = firstLeftOut < 0 ? order : order.slice(0, firstLeftOut);
      t.true(chosen.every((position) => seeds.some((seed) => Math.abs(seed - position) <= 1)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

const SENTENCES = [
  [0, 2],
  [2, 4],
  [4, 5],
].map((tokens) => ({ tokens }));

test("the earlier position wins a tie, and unscored tokens follow by their sentences", (t) => {
  t.deepEqual(ranking([1, 2, 1, 2]), [1, 3, 0, 2]);
  t.deepEqual(tokenRanking([null, null, -5, 1, null], [-9, -2, -8], SENTENCES), [3, 2, 4, 0, 1]);
});

test("scores average to sentences and add over a span", (t) => {
  t.deepEqual(averageToSentences(SENTENCES, [1, 2, null, null, -4]), [1.5, null, -4]);
  t.deepEqual(averageToSentences(SENTENCES, [1]), [1, null, null]);
  const decisions = [{ attribution: { m: [1, null, null] } }, {}, { attribution: { m: [2, 5, null] } }];
  t.deepEqual(spanScores(decisions, "m"), [3, 5, null]);
  t.is(spanScores(decisions, "absent"), undefined);
});

test("a score that is missing is unknown, and is neither 0 nor NaN", (t) => {
  t.deepEqual(averageToSentences(SENTENCES, new Float32Array([1, 2, 4])), [1.5, 4, null]);
  t.deepEqual(averageToSentences(SENTENCES, []), [null, null, null]);
  t.deepEqual(sumToWords(SENTENCES, [1, undefined, null]), [1, null, null]);
  const ragged = [[1], [2, 5, null], [4]].map((m) => ({ attribution: { m } }));
  t.deepEqual(spanScores(ragged, "m"), [7, 5, null]);
});

test("Gauss-Legendre with n nodes integrates polynomials of degree 2n - 1", (t) => {
  for (const n of [1, 2, 5, 16, 200]) {
    const { nodes, weights } = gaussLegendre(n);
    for (const degree of [0, n, 2 * n - 1]) {
      const integral = nodes.reduce((sum, x, i) => sum + weights[i] * x ** degree, 0);
      t.true(Math.abs(integral - 1 / (degree + 1)) < 1e-12);
    }
  }
});

test("a file of outside scores gives a method for each name, however it was saved", async (t) => {
  const read = (text) => {
    const path = join(scratch(t), "scores.jsonl");
    writeFileSync(path, text);
    return readScores(path);
  };
  const lines = [
    '{"id":7,"method":"shap","decision":2,"scores":[1,null]}',
    '{"id":"7","decision":2,"scores":[3,4]}',
  ];
  const [shap, unnamed] = await read(lines.join("\n"));
  t.deepEqual([shap.name, unnamed.name], ["shap", "outside"]);
  t.deepEqual(shap.attribute({ id: "7", decisions: [2] })[0].tokens, [1, null]);
  t.throws(() => shap.attribute({ id: "7", decisions: [3] }), { message: /no scores for decision 3/ });
  t.not(shap.revision, unnamed.revision);
  t.is((await read(lines[0].replace("null", "NaN")))[0].revision, shap.revision);
  await t.throwsAsync(read(lines[0].replace("null", "-Infinity")), { code: "INVALID_INPUT" });
  t.is((await read(`\ufeff${lines.join("\r\n\r\n")}\r\n`))[0].revision, shap.revision);

  await t.throwsAsync(read(`${lines[0]}\n${lines[0]}`), {
    code: "INVALID_INPUT",
    message: /line 2: decision 2 of "7" already/,
  });
  await t.throwsAsync(read('{"id":"7","scores":[1]}'), { message: /line 1: decision: / });
  await t.throwsAsync(read("\n"), { message: /holds no scores/ });
});
