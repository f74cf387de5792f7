// The addon, below the analyses.
import test from "ava";
import { near } from "../support/agreement.js";
import { openTiny } from "../support/scopes.js";
import { VOCABULARY } from "../support/tiny.js";

const ids = (...values) => Int32Array.from(values);
const tempering = { temperature: 0.5, vocabulary: VOCABULARY };
const row = { source: ids(0, 9, 2), prefix: ids(2, 0, 7), positions: ids(1, 2), tokens: ids(7, 8) };
const long = { ...row, source: Int32Array.from({ length: 1024 }, (_, i) => 4 + ((i * 37) % 500)) };

for (const [dtype, tolerance] of [
  ["fp16", 0.05],
  ["bf16", 0.4],
]) {
  test(`an empty source batched with a full one is near fp32 in ${dtype}`, async (t) => {
    const [half, single] = await Promise.all(
      [dtype, "fp32"].map(async (dtype) => {
        const { engine } = (await openTiny(t, { dtype })).loaded;
        const { arrays } = await engine.submit("score", {
          model: 0,
          rows: [{ ...row, source: ids(0, 2) }, long],
          tempering,
        }).result;
        return [...arrays.values].filter((_, i) => i % 2 === 0);
      }),
    );
    near(t, half, single, tolerance);
    t.notDeepEqual(half, single);
  });

  test(`generation and gradients work in ${dtype}`, async (t) => {
    const options = { methods: ["integrated-gradients", "attention"], decisions: [2] };
    const document = { text: "The journey will take nine hours, with a stop in Gothenburg." };
    const single = await (await openTiny(t, options)).explain(document);
    const half = await (await openTiny(t, { ...options, dtype })).explain(document);
    t.is(half.summary.text, single.summary.text);
    near(t, half.decisions[2].attribution, single.decisions[2].attribution, tolerance);
  });
}

test("products of few rows, which have their own kernels, equal those of many", async (t) => {
  const { engine } = (await openTiny(t, { threads: 2 })).loaded;
  const score = async (count) =>
    (await engine.submit("score", { model: 0, rows: Array(count).fill(row), tempering }).result).arrays
      .values;
  const many = [...(await score(300))];
  for (const count of [1, 2, 3, 5, 13, 33, 50])
    near(t, [...(await score(count))], many.slice(0, 4 * count), 1e-4);
});

test("bad ids, shapes and indices throw, and the engine goes on", async (t) => {
  const { engine, models } = (await openTiny(t)).loaded;
  const { search, shape, tensors } = models.summarizer.checkpoint;
  const path = {
    row,
    foils: ids(),
    baseline: ids(),
    embeddings: false,
    nodes: Float32Array.of(1),
    weights: Float32Array.of(1),
    nodesPerPass: 1,
  };
  const badRows = [
    { source: ids(0, VOCABULARY, 2) },
    { source: ids(-1) },
    { source: ids() },
    { source: new Int32Array(1025) },
    { source: [0, 2] },
    { prefix: ids(2, 0, 99_999) },
    { positions: ids(1, 3) },
    { positions: ids(-1, 0) },
  ].map((change) => ({ ...row, ...change }));
  const requests = [
    ...badRows.flatMap((bad) => [
      ...["score", "states", "attention"].map((operation) => [
        operation,
        { model: 0, rows: [row, bad], tempering },
      ]),
      ["integrate", { model: 0, path: { ...path, row: bad } }],
    ]),
    ["score", { model: 0, rows: [], tempering }],
    ["score", { model: 7, rows: [row], tempering }],
    ["score", { model: 0, rows: [{ ...row, tokens: ids(7) }], tempering }],
    ["score", { model: 0, rows: [{ ...row, tokens: ids(7, VOCABULARY) }], tempering }],
    ["score", { model: 0, rows: [{ ...row, positions: ids(), tokens: ids() }], tempering }],
    ["score", { model: 0, rows: [row], tempering: { temperature: 0, vocabulary: VOCABULARY } }],
    ["score", { model: 0, rows: [row], tempering: { temperature: 1, vocabulary: VOCABULARY + 1 } }],
    ["score", undefined],
    [
      "compare",
      { predictions: [{ model: 0, states: new Float32Array(31) }], tokens: ids(7), tempering, top: 3 },
    ],
    ...[{ beams: 0 }, { maxLength: 2000 }, { end: VOCABULARY }, { forcedFirst: VOCABULARY }].map((change) => [
      "generate",
      { model: 0, sources: [row.source], search: { ...search, ...change }, opening: ids(2) },
    ]),
    ...[{ baseline: ids(0) }, { foils: ids(1) }, { nodesPerPass: 0 }, { weights: new Float32Array() }].map(
      (change) => ["integrate", { model: 0, path: { ...path, ...change } }],
    ),
    ["load", { shape, tensors: [{ ...tensors[0], offset: 2 ** 40 }] }],
    ["load", { shape, tensors: [{ ...tensors[0], shape: [2 ** 40, 2 ** 40] }] }],
    ["load", { shape, tensors: [] }],
  ];
  for (const [operation, request] of requests) {
    await t.throwsAsync(
      async () => engine.submit(operation, request).result,
      undefined,
      `${operation} ${JSON.stringify(request)?.slice(0, 300)}`,
    );
  }
  t.is((await engine.submit("score", { model: 0, rows: [row], tempering }).result).arrays.values.length, 4);
});

test("an allocation that fails is reported as such", async (t) => {
  const { engine } = (await openTiny(t)).loaded;
  await t.throwsAsync(engine.submit("multiply", { size: 2 ** 24, times: 1 }).result, {
    code: "OUT_OF_MEMORY",
  });
});

test("a job stops early when it is cancelled", async (t) => {
  const { engine } = (await openTiny(t)).loaded;
  const job = engine.submit("multiply", { size: 256, times: 1e9 });
  while (job.flop() === 0) await new Promise(setImmediate);
  job.cancel();
  await t.throwsAsync(job.result, { code: "ABORTED" });
});
