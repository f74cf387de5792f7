// Every family beside BART, on tiny checkpoints that transformers wrote.
import { join } from "node:path";
import test from "ava";
import { METHOD_NAMES } from "../../dist/attribution/catalogue.js";
import { exportModel } from "../../dist/index.js";
import { recordSchema } from "../../dist/record/record.js";
import { integralsSumTo, near, recordFor, reference, tolerances } from "../support/agreement.js";
import { withSettings } from "../support/checkpoints.js";
import { scratch } from "../support/scratch.js";
import { collect, openTiny, withSubject } from "../support/scopes.js";
import { fixture, OTTERS } from "../support/tiny.js";

const TIGHT = tolerances({ numbers: 1e-4, scores: 2e-4 });
const idsOf = (tokens) => tokens.map(({ id }) => id);

for (const { title, model, lm, changes, searches, awkward, ...expected } of reference("families.jsonl")) {
  const folderFor = (t) => withSettings(t, "config.json", changes, fixture(`families/${model}`));
  const openFamily = (t, options) =>
    openTiny(t, { model: folderFor(t), lm: fixture(`families/${lm}`), ...options });
  const { sentences } = expected.case;

  test(`${title}: every field`, async (t) => {
    const scope = await openFamily(t);
    near(t, await recordFor(scope, expected.case, expected.record), expected.record, TIGHT);
    const { summary, decisions } = expected.twoSentences;
    near(t, (await scope.explain({ sentences, summary })).decisions, decisions, TIGHT);
  });

  test(`${title}: the same when the source is read in pieces and attended to in blocks`, async (t) => {
    const scope = await openFamily(t, { memory: 1 }); // Pieces and blocks then have 16 tokens at most.
    const { summary, steps } = expected.case;
    const record = await scope.explain({ sentences, summary }, { methods: ["direct-gradients"], steps });
    const decisions = expected.record.decisions.map(
      ({ distance, logProbability, sentences, attribution }) => ({
        ...{ distance, logProbability, sentences },
        attribution: { "direct-gradients": attribution["direct-gradients"] },
      }),
    );
    t.true(record.source.tokens.length > 16);
    near(t, record.decisions, decisions, TIGHT);
    const { text, ids } = searches.at(-1);
    t.deepEqual(idsOf((await scope.explain({ text })).decisions), ids);
  });

  test(`${title}: direct gradients against a foil`, async (t) => {
    const { foil, decision, scores } = expected.contrast;
    const options = {
      methods: ["direct-gradients"],
      decisions: [decision],
      steps: expected.case.steps,
      foil,
    };
    const { decisions } = await (
      await openFamily(t, options)
    ).explain({ sentences, summary: expected.case.summary });
    near(t, decisions[decision], { attribution: { "direct-gradients": scores } }, TIGHT);
  });

  test(`${title}: summaries have transformers' ids, and the numbers that they have when supplied`, async (t) => {
    const scope = await openFamily(t);
    const records = await collect(scope.explainAll(searches.map(({ text }) => ({ text }))));
    t.deepEqual(
      records.map(({ decisions }) => idsOf(decisions)),
      searches.map(({ ids }) => ids),
    );
    for (const record of records) {
      const unseen = { ...record, settings: { ...record.settings, temperature: 9 } }; // so that nothing is reused
      near(t, (await scope.explain(unseen)).decisions, record.decisions, 1e-4);
    }
  });

  test(`${title}: spans cover any text, and none of it becomes a control token`, async (t) => {
    const scope = await openFamily(t);
    const { source } = recordSchema.parse(
      await scope.explain({ text: awkward.text, summary: awkward.text }, { verbatim: true }),
    );
    t.deepEqual([idsOf(source.tokens), source.tokens.at(-1).end], [awkward.ids, awkward.text.length]);

    const { tokenizer } = scope.runtime.checkpoints.summarizer;
    const controls = [
      "</s>",
      "<pad>",
      "<extra_id_0>",
      "<mask_1>",
      "fr_XX",
      "<|eot_id|>",
      "<|im_end|>",
      "<think>",
      "▁<extra_id_0>",
      "<end_of_turn>",
      "[INST]",
      "<|end|>",
    ].filter((spelling) => tokenizer.idOf(spelling) !== undefined);
    const known = controls.map((spelling) => tokenizer.idOf(spelling));
    const hostile = await scope.explain({
      text: controls.join(" ").replace("▁", ""),
      summary: controls.join(""),
    });
    t.true(known.length > 0);
    t.deepEqual(
      idsOf([...hostile.source.tokens, ...hostile.decisions]).filter((id) => known.includes(id)),
      [],
    );
  });

  test(`${title}: a path's scores sum to the difference between its ends, and the baseline scores nothing`, async (t) => {
    const nodes = Array.from({ length: 200 }, (_, i) => (i + 0.5) / 200);
    const path = { layer: "encoder", baseline: "masked", nodes, weights: nodes.map(() => 1 / 200) };
    const options = { decisions: [1, 3] };
    const [integrals, real, masked, idle] = await withSubject(
      await openFamily(t),
      OTTERS,
      options,
      (subject) => {
        const { source, filler } = subject;
        const blank = { ...source, tokens: source.tokens.map((token) => ({ ...token, id: filler })) };
        return Promise.all([
          subject.integrate(path),
          subject.objective(idsOf(source.tokens)),
          subject.objective(idsOf(blank.tokens)),
          subject.about(blank, [1]).integrate({ ...path, nodes: [0.3], weights: [1] }),
        ]);
      },
    );
    const differences = real.map((value, i) => value - masked[i]);
    t.true(Math.max(...differences.map(Math.abs)) > 0.1);
    integralsSumTo(t, integrals, differences);
    t.is(Math.max(...idle[0].tokens.map(Math.abs)), 0);
  });

  test(`${title}: every method gives the same numbers alone and in a batch`, async (t) => {
    const options = { methods: METHOD_NAMES, decisions: [0, 3], steps: 2, samples: 6 };
    const document = {
      sentences: ["The tower is shut.", "Staff stay.", "It rained."],
      summary: "The tower is shut",
    };
    const alone = await (await openFamily(t, { ...options, batchSize: 1 })).explain(document);
    const [, batched] = await collect((await openFamily(t, options)).explainAll([OTTERS, document]));
    near(t, batched.decisions, alone.decisions, tolerances({ numbers: 1e-4, scores: 5e-4 }));
  });

  test(`${title}: an exported archive gives the same record`, async (t) => {
    const out = join(scratch(t), "model.pt");
    await exportModel(folderFor(t), out);
    const { decisions } = await (
      await openFamily(t, { model: out })
    ).explain({ sentences, summary: expected.case.summary });
    near(
      t,
      decisions.map((d) => d.logProbability),
      expected.record.decisions.map((d) => d.logProbability),
      1e-4,
    );
  });
}

test("a chat model's occluded rows compute only what follows their change", async (t) => {
  const model = fixture("families/llama-3");
  const { engine } = (await openTiny(t, { model, lm: model })).runtime.devices[0];
  const row = {
    source: Int32Array.from({ length: 100 }, (_, i) => i + 1),
    prefix: Int32Array.of(),
    positions: Int32Array.of(-1),
    tokens: Int32Array.of(5),
  };
  async function arithmetic(...masked) {
    const edits = Int32Array.from(masked.flatMap((at) => [at, at + 1, 0, -1]));
    const job = engine.submit("predict", {
      model: 0,
      rows: [{ ...row, edits }],
      slots: Int32Array.from(masked.keys()),
    });
    await job.result;
    return job.flop();
  }
  // Three rows of 100 tokens hold 100 + 20 + 10 that differ. Each of those attends to the tokens before it.
  const [product, attention] = [2 * 32 * (2 * 32 + 2 * 16 + 3 * 24), 4 * 32];
  // Of the two layers, the last counts its products for the one token that is asked about.
  const ending = (tokens) => (tokens + 1) * product + 2 * tokens * attention * (100 - tokens / 2);
  const expected = (ending(100) + ending(20) + ending(10)) / ending(100);
  near(t, (await arithmetic(80, 90, 99)) / (await arithmetic(99)), expected, 0.02);
});
