// What direct gradients must satisfy, whatever the weights. families.test.js holds them to their definition.
import test from "ava";
import { near, tolerances } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { articles } from "../support/runs.js";
import { collect, openTiny, withSubject } from "../support/scopes.js";
import { fixture, OTTERS } from "../support/tiny.js";

const DIRECT = { methods: ["direct-gradients"] };
const ROUNDING = tolerances({ numbers: 1e-4, scores: 2e-4 });
const family = (name) => ({ model: fixture(`families/${name}`), lm: fixture(`families/${name}`) });
const FAMILIES = { bart: {}, t5: family("t5-1.1"), qwen3: family("qwen3") };
const scoresOf = ({ decisions }, method = "direct-gradients") =>
  decisions.map(({ attribution }) => ({ attribution: { scores: attribution[method] } }));

test("where no position reads another, they are integrated gradients", async (t) => {
  const options = { methods: ["direct-gradients", "integrated-gradients"], decisions: "all", steps: 8 };
  const model = withWeights(t, (weights) => {
    for (const layer of [0, 1])
      weights[`model.decoder.layers.${layer}.self_attn.out_proj.weight`].values.fill(0);
  });
  const apart = await (await openTiny(t, { ...options, model })).explain(OTTERS);
  near(t, scoresOf(apart), scoresOf(apart, "integrated-gradients"), ROUNDING);

  const linked = await (await openTiny(t, options)).explain(OTTERS, { decoderStart: "bare" });
  const [direct, integrated] = [scoresOf(linked), scoresOf(linked, "integrated-gradients")];
  near(t, direct[0], integrated[0], ROUNDING);
  const gaps = direct[3].attribution.scores.map((score, i) =>
    Math.abs(score - integrated[3].attribution.scores[i]),
  );
  t.true(Math.max(...gaps) > 0.01, "a later decision leaves out what earlier positions read");
});

test("the score of the one token that moves is the finite difference that masking it makes", async (t) => {
  // It is the source's last, and one token follows it: so no other key or value differs, and none lies between.
  const scope = await openTiny(t, FAMILIES.qwen3);
  const { engine } = scope.runtime.devices[0];
  const ids = (...values) => Int32Array.from(values);
  const rows = [40, 41].map((last) => ({
    source: ids(30, 31, last),
    prefix: ids(50),
    positions: ids(0),
    tokens: ids(60),
  }));
  const tempering = { temperature: 1, vocabulary: scope.runtime.checkpoints.summarizer.shape.vocabulary };
  const [masked, real] = (await engine.submit("score", { model: 0, rows, tempering, chunk: 8 }).result)
    .values;
  const nodes = Float32Array.from({ length: 400 }, (_, i) => (i + 0.5) / 400);
  const { values } = await engine.submit("integrateDirectly", {
    model: 0,
    paths: [{ row: rows[1], foils: ids(-1), baseline: rows[0].source }],
    rule: { nodes, weights: nodes.map(() => 1 / 400), nodesPerPass: 150 },
    chunk: 64,
  }).result;
  t.true(Math.abs(real - masked) > 0.05);
  near(t, [...values], [0, 0, real - masked], 1e-4);
});

for (const [name, models] of Object.entries(FAMILIES)) {
  test(`${name}: a decision's scores do not depend on its company, in the summary or in the batch`, async (t) => {
    const documents = [
      OTTERS,
      { text: "Nobody was stung.", summary: "The site is being kept secret, and nobody was stung." },
      { ...OTTERS, summary: "The" },
      { text: "The otters eat the trout. ".repeat(6), summary: "The otters eat." },
    ];
    const [roomy, pinched] = await Promise.all(
      [undefined, 1].map((batchSize) => openTiny(t, { ...models, ...DIRECT, batchSize })),
    );
    const records = await collect(roomy.explainAll(documents, { methods: [] }));
    // Each document waits for the others, however long they take to tokenize.
    const { scheduler } = roomy.runtime.devices[0];
    const { submit } = scheduler;
    const waiting = [];
    scheduler.submit = (...request) =>
      new Promise((resolve) => {
        waiting.push(() => resolve(submit.apply(scheduler, request)));
        if (waiting.length === records.length) for (const go of waiting) go();
      });
    const together = await Promise.all(records.map((record) => roomy.explain(record)));
    delete scheduler.submit;
    t.like(scheduler.takeUsage().operations.get("integrateDirectly"), {
      batches: 1,
      rows: 4,
    });
    for (const [i, document] of documents.entries())
      near(t, scoresOf(together[i]), scoresOf(await pinched.explain(document)), ROUNDING);

    const { decisions } = await roomy.explain(OTTERS, { decisions: [2] });
    near(t, scoresOf({ decisions: [decisions[2]] }), [scoresOf(together[0])[2]], ROUNDING);
  });

  test(`${name}: a source equal to the baseline scores nothing`, async (t) => {
    const rows = await withSubject(await openTiny(t, models), OTTERS, {}, (subject) => {
      const tokens = subject.source.tokens.map((token) => ({ ...token, id: subject.filler }));
      return subject
        .about({ ...subject.source, tokens }, [0, 2])
        .integrateDirectly({ nodes: [0.3], weights: [1] });
    });
    t.deepEqual(
      rows.map((scores) => Math.max(...scores.map(Math.abs))),
      [0, 0],
    );
  });
}

test("alone it scores every decision, in as many passes as one takes, and as a dry run says", async (t) => {
  const scope = await openTiny(t, DIRECT);
  async function explain(options) {
    let passes;
    const { decisions } = await scope.explain(OTTERS, {
      ...options,
      onCosts: (_, costs) => (passes = costs["direct-gradients"].passes),
    });
    return { passes, scored: decisions.filter(({ attribution }) => attribution).length, decisions };
  }
  const all = await explain();
  t.like(all, { passes: 2 + 2 * 8, scored: all.decisions.length });
  t.like(await explain({ sample: 1 }), { passes: 2 + 2 * 8, scored: 1 });
  t.like(await explain({ steps: 3 }), { passes: 2 + 2 * 3 });
  for (const options of [{ evaluate: true }, { methods: ["direct-gradients", "lead"] }])
    t.is(scope.settings(options).decisions, "ctx");

  const estimates = await Promise.all(
    [[], undefined].map((methods) => scope.estimate([OTTERS], { methods })),
  );
  t.is(estimates[1].passes - estimates[0].passes, all.passes);
});

test("each method has its own default steps, and a given number binds both", async (t) => {
  const scope = await openTiny(t, { methods: ["direct-gradients", "integrated-gradients"], decisions: [1] });
  const [own, eight, sixteen] = await Promise.all(
    [undefined, 8, 16].map((steps) => scope.explain(OTTERS, { steps })),
  );
  const by = (record, method) => record.decisions[1].attribution[method];
  t.deepEqual(by(own, "direct-gradients"), by(eight, "direct-gradients"));
  t.deepEqual(by(own, "integrated-gradients"), by(sixteen, "integrated-gradients"));
  t.notDeepEqual(by(own, "integrated-gradients"), by(eight, "integrated-gradients"));
  t.like(sixteen.settings, { steps: 16, directSteps: 16 });
});

test("a score has no digits beyond the fifth of its row's largest", async (t) => {
  const [{ decisions }] = await collect((await openTiny(t, DIRECT)).explainAll(articles(1)));
  for (const scores of decisions.map(({ attribution }) => attribution["direct-gradients"])) {
    const decimals = 4 - Math.floor(Math.log10(Math.max(...scores.map(Math.abs))));
    t.deepEqual(
      scores,
      scores.map((score) => Number(score.toFixed(decimals)) + 0),
    );
  }
});
