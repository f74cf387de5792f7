// A source that the search or S_full has read is not read again for its evidence.
import test from "ava";
import { near, tolerances } from "../support/agreement.js";
import { collect, openTiny } from "../support/scopes.js";
import { fixture } from "../support/tiny.js";

const DIRECT = { methods: ["direct-gradients"] };
const family = (name) => ({ model: fixture(`families/${name}`), lm: fixture(`families/${name}`) });
const FAMILIES = { bart: {}, t5: family("t5-1.1"), qwen3: family("qwen3"), gemma: family("gemma-3") };
const texts = [
  "Nobody was stung.",
  "The otters eat the trout. ".repeat(6),
  "All staff will keep their jobs.",
];
const documents = texts.flatMap((text) => [{ text }, { text, summary: "The site is being kept secret." }]);

/** Follows the engine's jobs. `held` has the sources that are on the device, and `most` their largest count. */
function watch({ runtime }) {
  const { engine } = runtime.devices[0];
  const { submit } = engine;
  const seen = { held: new Set(), most: 0, used: 0, readAgain: 0 };
  engine.submit = (operation, request) => {
    for (const number of request.keepAs ?? []) if (number >= 0) seen.held.add(number);
    seen.most = Math.max(seen.most, seen.held.size);
    if (operation === "release") for (const number of request.kept) seen.held.delete(number);
    if (operation === "integrateDirectly") {
      seen.used += request.kept.length;
      seen.readAgain += request.paths.length - request.kept.length;
    }
    return submit.call(engine, operation, request);
  };
  return seen;
}

const settled = () => new Promise((resolve) => setImmediate(resolve));

for (const [name, models] of Object.entries(FAMILIES)) {
  test(`${name}: kept sources give the scores of sources that are read again`, async (t) => {
    const scope = await openTiny(t, models);
    const seen = watch(scope);
    const shared = await collect(scope.explainAll(documents, DIRECT));
    t.like(seen, { used: documents.length, readAgain: 0 });

    const apart = await collect(scope.explainAll(await collect(scope.explainAll(documents)), DIRECT));
    t.like(seen, { used: documents.length, readAgain: documents.length });
    const scoresOf = (records) =>
      records.map(({ decisions }) => decisions.map(({ attribution }) => ({ attribution })));
    near(t, scoresOf(shared), scoresOf(apart), tolerances({ numbers: 1e-4, scores: 2e-4 }));
    t.is(seen.held.size, 0);
  });
}

test("sources that exceed the memory limit are kept one at a time, and only long ones wait for that", async (t) => {
  const scope = await openTiny(t, { ...FAMILIES.qwen3, ...DIRECT, memory: 1 });
  const seen = watch(scope);
  await collect(scope.explainAll(documents));
  t.is(seen.most, 1);
  t.true(seen.readAgain > 0);

  seen.readAgain = 0;
  scope.runtime.devices[0].scheduler.limits.longSource = 1;
  await collect(scope.explainAll(documents));
  t.like(seen, { most: 1, readAgain: 0 });
});

test("a call that is cancelled, or that scores nothing, frees its source", async (t) => {
  const scope = await openTiny(t, { ...FAMILIES.qwen3, ...DIRECT });
  const seen = watch(scope);
  const control = new AbortController();
  const cancelled = scope.explain(documents[0], { signal: control.signal, onSummary: () => control.abort() });
  await t.throwsAsync(cancelled, { code: "ABORTED" });
  await scope.explain(documents[1], { decisions: [999] });
  await settled();
  t.like(seen, { most: 1, used: 0, held: new Set() });
  t.is(scope.runtime.devices[0].scheduler.keptSources.bytes, 0);
});

test("a prompt that ends with the source is read again after a search, which has not kept its last token", async (t) => {
  const scope = await openTiny(t, FAMILIES.qwen3);
  const { checkpoints } = scope.runtime;
  const seen = watch(scope);
  const ids = (...values) => Int32Array.from(values);
  const row = { source: ids(30, 31, 40), prefix: ids(), positions: ids(-1), tokens: ids(60) };
  const rule = { nodes: Float32Array.of(0.5), weights: Float32Array.of(1) };
  const [scores] = await scope.runtime.call(scope.runtime.plan(), {}, async (context) => {
    const [model, meter] = [context.models.summarizer, context.meter("test")];
    await model.generate(row.source, { ...checkpoints.summarizer.search, maxLength: 4 }, meter, true);
    return model.integrateDirectly({ row, foils: ids(-1), first: 0, end: 3 }, rule, meter);
  });
  t.like(seen, { used: 0, readAgain: 1, held: new Set() });
  t.true(scores.every((score) => Math.abs(score) > 0));
});
