// How LM∅ asks a T5 is chosen by measurement.
import test from "ava";
import { open } from "../../dist/index.js";
import { near, reference } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { DEVICE } from "../support/tiny.js";

const [{ model, text, summary, continuing }] = reference("continuing.jsonl");

async function explainWith(t, lm) {
  const warnings = [];
  const onWarning = ({ code }) => warnings.push(code);
  const scope = await open({ ...DEVICE, threads: undefined, model, lm, probing: false, onWarning });
  t.teardown(() => scope.close());
  return { ...(await scope.explain({ text, summary })), warnings, scope };
}

test("Flan-T5 as its own language model continues the summary, and then nothing is a habit of the summarizer", async (t) => {
  const { settings, decisions, warnings } = await explainWith(t, model);
  t.deepEqual([settings.lmReading, warnings], ["continuing", []]);
  near(
    t,
    decisions.map(({ logProbability }) => logProbability.lm),
    continuing,
    0.003,
  );
  t.false(decisions.some(({ mode }) => mode === "FT"));
});

test("a T5 that was only pre-trained fills the sentinel, and a broken one gets a warning", async (t) => {
  const { settings, warnings, scope } = await explainWith(t, "google-t5/t5-small");
  t.deepEqual([settings.lmReading, warnings], [undefined, []]);

  const folder = scope.runtime.checkpoints.lm.weights[0].file.replace(/\/[^/]+$/, "");
  const broken = withWeights(
    t,
    (weights) => weights["decoder.final_layer_norm.weight"].values.fill(0),
    folder,
  );
  t.deepEqual((await explainWith(t, broken)).warnings, ["WEAK_LM"]);
});
