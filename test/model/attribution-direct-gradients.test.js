// What direct gradients must satisfy, whatever the weights. families-reference.test.js holds them to their definition.
import test from "ava";
import { near, reference, tolerances } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { articles } from "../support/runs.js";
import { collect, openTiny, withSubject } from "../support/scopes.js";
import { fixture, OTTERS } from "../support/tiny.js";

const DIRECT = { methods: ["direct-gradients"] };
const ROUNDING = tolerances({ numbers: 1e-4, scores: 2e-4 });
/** A central difference in fp32 has errors of its own. This is a share of the largest slope. */
const DIFFERENCES = 2e-3;
const family = (name) => ({ model: fixture(`families/${name}`), lm: fixture(`families/${name}`) });
const FAMILIES = { bart: {}, t5: family("t5-1.1"), qwen3: family("qwen3") };
const scoresOf = ({ decisions }) => decisions.map(({ attribution }) => ({ attribution }));

for (const { model, lm, document, decision, node, slopes } of reference("differences.jsonl")) {
  // One byte of memory cuts the source into blocks, and a prompt into pieces, of 16 tokens at most.
  for (const memory of [undefined, 1]) {
    test(`${model}: the integrand is the finite difference${memory ? ", in blocks" : ""}`, async (t) => {
      const scope = await openTiny(t, { model: fixture(model), lm: fixture(lm), memory });
      const [scores] = await withSubject(scope, document, { decisions: [decision] }, (subject) =>
        subject.integrateDirectly({ nodes: [node], weights: [1] }),
      );
      t.true(scores.length > 16);
      near(t, scores, slopes, DIFFERENCES * Math.max(...slopes.map(Math.abs)));
    });
  }
}

test("the first decision's scores sum to what it loses without the source's values", async (t) => {
  // The decoder reads one token, so no earlier position takes a share.
  const ids = (...values) => Int32Array.from(values);
  const row = { source: ids(0, 30, 31, 40, 41, 2), prefix: ids(0), positions: ids(0), tokens: ids(60) };
  const withoutValues = withWeights(t, (weights) => {
    for (const [name, { values }] of Object.entries(weights))
      if (name.includes("encoder_attn.v_proj")) values.fill(0);
  });
  const scopes = await Promise.all([{}, { model: withoutValues }].map((options) => openTiny(t, options)));
  const [engine, blind] = scopes.map(({ runtime }) => runtime.devices[0].engine);
  const tempering = { temperature: 1, vocabulary: scopes[0].runtime.checkpoints.summarizer.shape.vocabulary };
  const logProbability = async (engine) =>
    (await engine.submit("score", { model: 0, rows: [row], tempering, chunk: 8 }).result).values[0];
  const loss = (await logProbability(engine)) - (await logProbability(blind));

  const nodes = Float32Array.from({ length: 400 }, (_, i) => (i + 0.5) / 400);
  const { values } = await engine.submit("integrateDirectly", {
    model: 0,
    paths: [{ row, foils: ids(-1), first: 0, end: 6 }],
    kept: ids(),
    rule: { nodes, weights: nodes.map(() => 1 / 400), nodesPerPass: 150 },
    ...{ piece: 6, block: 4, chunk: 64 },
  }).result;
  t.true(Math.abs(loss) > 0.05);
  near(
    t,
    values.reduce((sum, score) => sum + score),
    loss,
    1e-4,
  );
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
}

test("it scores every decision, in as many passes as one takes, and as a dry run says", async (t) => {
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
  t.like(all, { passes: 1 + 2 * 4, scored: all.decisions.length });
  t.like(await explain({ sample: 1 }), { passes: 1 + 2 * 4, scored: 1 });
  t.like(await explain({ steps: 3 }), { passes: 1 + 2 * 3 });
  const beside = { methods: ["direct-gradients", "attention"] };
  t.is((await explain(beside)).scored, all.decisions.length);
  for (const options of [{ evaluate: true }, { ...beside, sample: 2 }, { methods: ["attention"] }])
    t.is(scope.settings(options).decisions, "ctx");

  const estimates = await Promise.all(
    [[], undefined].map((methods) => scope.estimate([OTTERS], { methods })),
  );
  // The cost counts a reading of the source, which S_full has in fact done.
  t.is(estimates[1].passes - estimates[0].passes, all.passes - 1);
});

test("each method has its own default steps, and a given number binds both", async (t) => {
  const scope = await openTiny(t, { methods: ["direct-gradients", "integrated-gradients"], decisions: [1] });
  const [own, four, sixteen] = await Promise.all(
    [undefined, 4, 16].map((steps) => scope.explain(OTTERS, { steps })),
  );
  const by = (record, method) => record.decisions[1].attribution[method];
  t.deepEqual(by(own, "direct-gradients"), by(four, "direct-gradients"));
  t.deepEqual(by(own, "integrated-gradients"), by(sixteen, "integrated-gradients"));
  t.notDeepEqual(by(own, "integrated-gradients"), by(four, "integrated-gradients"));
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
