// Agreement with transformers in the lesser precisions. A CPU has no tf32, but the stand-in does, and it is a GPU's default.
import test from "ava";
import { near, reference } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { OTTERS, VOCABULARY } from "../support/tiny.js";

const { detail, prefix, temperature, steps, ...document } = reference("tiny-cases.jsonl").find(
  ({ detail }) => detail,
);
const expected = reference("tiny-summarizer.jsonl").find(({ id }) => id === document.id);
const largest = (values) => Math.max(...Object.values(values).map(Math.abs));

/** The gap between 1 and the next number of each type. */
const EPSILON = { tf32: 2 ** -10, fp16: 2 ** -10, bf16: 2 ** -7 };
/** So many roundings of the largest of the values that go into a number. */
const ROUNDINGS = 16;

for (const [dtype, epsilon] of Object.entries(EPSILON)) {
  test(`probabilities, occlusion and gradients in ${dtype}`, async (t) => {
    const gradients = ["integrated-gradients", "integrated-gradients-embedding"];
    const options = { dtype, temperature, steps, decoderStart: prefix, decisions: detail };
    const scope = await openTiny(t, { ...options, methods: ["occlusion", ...gradients] });
    const { decisions } = await scope.explain({ ...document, summary: expected.summary.text });
    for (const index of detail) {
      const [found, { logProbability, attribution }] = [decisions[index], expected.decisions[index]];
      const ofLogs = ROUNDINGS * epsilon * largest(logProbability);
      near(t, found.logProbability, logProbability, ofLogs);
      near(t, found.attribution.occlusion, attribution.occlusion, ofLogs);
      for (const name of gradients)
        near(t, found.attribution[name], attribution[name], ROUNDINGS * epsilon * largest(attribution[name]));
    }
  });
}

test("the gradients of a token that the model is sure of do not vanish in fp16", async (t) => {
  const [{ id }] = (await (await openTiny(t)).explain(OTTERS)).decisions.slice(2);
  const model = withWeights(t, (weights) => {
    weights.final_logits_bias = {
      shape: [1, VOCABULARY],
      values: new Float32Array(VOCABULARY).fill(29, id, id + 1),
    };
  });
  const methods = ["input-gradient", "input-gradient-embedding", "direct-gradients"];
  const [single, half] = await Promise.all(
    ["fp32", "fp16"].map(async (dtype) => {
      const scope = await openTiny(t, { model, dtype, methods, decisions: [2] });
      return (await scope.explain(OTTERS)).decisions[2];
    }),
  );
  t.log(single.logProbability.full);
  t.true(single.logProbability.full > -1e-4);
  // These scores are in proportion to 1 - p, and a logit of 29 is off by up to a hundredth in fp16.
  for (const name of methods)
    near(t, half.attribution[name], single.attribution[name], 0.03 * largest(single.attribution[name]));
});
