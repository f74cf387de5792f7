// The addon, below the analyses.
import test from "ava";
import { near } from "../support/agreement.js";
import { withWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { VOCABULARY } from "../support/tiny.js";

const ids = (...values) => Int32Array.from(values);
const row = { source: ids(0, 9, 2), prefix: ids(2, 0, 7), positions: ids(1, 2), tokens: ids(7, 8) };
const long = { ...row, source: Int32Array.from({ length: 1024 }, (_, i) => 4 + ((i * 37) % 500)) };
const SCORING = { model: 0, tempering: { temperature: 1, vocabulary: VOCABULARY }, chunk: 512 };

const engineOf = async (t, options) => (await openTiny(t, options)).runtime.devices[0].engine;
const score = async (engine, rows, more) => [
  ...(await engine.submit("score", { ...SCORING, rows, ...more }).result).values,
];

// The gap between 1 and the next number of each type.
for (const [dtype, epsilon] of [
  ["fp16", 2 ** -10],
  ["bf16", 2 ** -7],
]) {
  /** So many roundings of the row's largest value. */
  const roundings = (count) => (_, row) => count * epsilon * Math.max(...row.map(Math.abs));

  test(`an empty source batched with a full one is near fp32 in ${dtype}`, async (t) => {
    const [half, single] = await Promise.all(
      [dtype, "fp32"].map(async (dtype) =>
        score(await engineOf(t, { dtype }), [{ ...row, source: ids(0, 2) }, long]),
      ),
    );
    near(t, half, single, roundings(2));
    t.notDeepEqual(half, single);
  });

  test(`generation and gradients work in ${dtype}`, async (t) => {
    const options = { methods: ["integrated-gradients", "attention"], decisions: [2] };
    const document = { text: "The journey will take nine hours, with a stop in Gothenburg." };
    const single = await (await openTiny(t, options)).explain(document);
    const half = await (await openTiny(t, { ...options, dtype })).explain(document);
    t.is(half.summary.text, single.summary.text);
    near(t, half.decisions[2].attribution, single.decisions[2].attribution, roundings(16));
  });
}

test("edits make the rows that are spelled out", async (t) => {
  const engine = await engineOf(t);
  const whole = { ...row, source: ids(0, 9, 10, 11, 2) };
  const edits = ids(...[0, 0, -1, -1], ...[2, 3, 1, -1], ...[1, 4, -1, -1], ...[3, 4, -1, 0]);
  const spelled = [
    whole,
    { ...row, source: ids(0, 9, 1, 11, 2) },
    { ...row, source: ids(0, 2) },
    { source: ids(0, 9, 10, 2), prefix: ids(2, 0), positions: ids(1), tokens: ids(7) },
  ];
  const alone = await Promise.all(spelled.map((row) => score(engine, [row], { chunk: 1 })));
  near(t, await score(engine, [{ ...whole, edits }]), alone.flat(), 1e-5);
});

test("a row that overflows leaves the others in its batch as they are", async (t) => {
  const model = withWeights(
    t,
    (weights) => (weights["model.encoder.embed_positions.weight"].values[32 * 2 + 32 * 40] = Infinity),
  );
  const engine = await engineOf(t, { model });
  const others = [row, { ...row, source: long.source.slice(0, 30) }];
  const [first, , ...rest] = await score(engine, [{ ...row, source: long.source.slice(0, 50) }, ...others]);
  t.is(first, NaN);
  near(t, rest, await score(engine, others), 1e-5);
});

test("bad ids, shapes and indices are refused by their cause, and the engine goes on", async (t) => {
  const scope = await openTiny(t);
  const { engine } = scope.runtime.devices[0];
  const { search, architecture, weights, ...checkpoint } = scope.runtime.checkpoints.summarizer;
  const stack = { ...checkpoint.shape.decoder, flop: 1 };
  const network = {
    architecture,
    weights,
    shape: { ...checkpoint.shape, outputs: VOCABULARY, encoder: stack, decoder: stack },
  };
  const [nodes, none] = [Float32Array.of(1), ids()];
  const path = { row, foils: ids(-1, -1), baseline: ids(0, 1, 2) };
  const rule = { nodes, weights: nodes, nodesPerPass: 1 };
  const direct = (path, change) => ({
    ...{ model: 0, paths: [{ ...path, first: 1, end: 2 }], kept: none, rule },
    ...{ piece: 8, block: 8, chunk: 8, ...change },
  });
  /** The same path, as each of the two operations takes it. */
  const integrals = (path, rule, cause) => [
    ["integrate", { model: 0, path, rule, embeddings: false, queriesPerPass: 1, chunk: 8 }, cause],
    ["integrateDirectly", direct(path, { rule }), cause],
  ];
  const badRows = [
    [{ source: ids(0, VOCABULARY, 2) }, /outside the vocabulary/],
    [{ source: ids(-1) }, /outside the vocabulary/],
    [{ source: none }, /needs a source/],
    [{ source: new Int32Array(1025) }, /1025 tokens/],
    [{ source: [0, 2] }, /an Int32Array/],
    [{ prefix: ids(2, 0, 99_999) }, /outside the vocabulary/],
    [{ positions: ids(1, 3) }, /outside a prefix/],
    [{ positions: ids(-1, 0) }, /outside a prefix/],
    [{ tokens: ids(7) }, /one token for each/],
    [{ tokens: ids(7, VOCABULARY) }, /outside the vocabulary/],
    [{ positions: none, tokens: none }, /needs positions/],
  ];
  const scoring = (change) => ({ ...SCORING, rows: [row], ...change });
  const searching = (change) => {
    const slots = new Int32Array(change.maxLength ?? search.maxLength);
    return { model: 0, sources: [row.source], search: { ...search, ...change }, slots };
  };
  const requests = [
    ...badRows.flatMap(([change, cause]) => [
      ...["score", "predict", "attention"].map((operation) => [
        operation,
        scoring({ rows: [row, { ...row, ...change }], slots: ids(0, 1, 2, 3) }),
        cause,
      ]),
      ...integrals({ ...path, row: { ...row, ...change } }, rule, cause),
    ]),
    ["score", scoring({ rows: [] }), /needs a row/],
    ["score", scoring({ rows: [{ ...row, edits: ids(2, 4, 1, -1) }] }), /edit lies outside/],
    ["score", scoring({ model: 7 }), /no model 7/],
    ["score", scoring({ chunk: 0 }), /chunk needs room/],
    ["score", scoring({ tempering: { temperature: 0, vocabulary: VOCABULARY } }), /temperature/],
    ["score", scoring({ tempering: { temperature: 1, vocabulary: VOCABULARY + 1 } }), /too large/],
    ["score", undefined, /to be an object/],
    ["predict", scoring({ slots: ids(0) }), /one slot/],
    ["predict", scoring({ slots: ids(0, -1) }), /no slot -1/],
    [
      "compare",
      scoring({ predictions: [{ model: 0, slots: ids(999) }], tokens: ids(7), top: 3 }),
      /no slot 999/,
    ],
    ["generate", searching({ beams: 0 }), /a beam/],
    ["generate", searching({ maxLength: 2000 }), /2000 tokens/],
    ["generate", searching({ ends: [VOCABULARY] }), /outside the vocabulary/],
    ["generate", searching({ forcedFirst: VOCABULARY }), /outside the vocabulary/],
    integrals({ ...path, baseline: ids(0) }, rule, /as long as the source/)[0],
    ["integrateDirectly", direct(path, { block: 0 }), /block needs room/],
    ["integrateDirectly", direct(path, { kept: ids(7) }), /no source is kept/],
    ...integrals({ ...path, foils: ids(1) }, rule, /one foil/),
    ...integrals({ ...path, foils: ids(1, VOCABULARY) }, rule, /outside the vocabulary/),
    ...integrals(path, { ...rule, nodesPerPass: 0 }, /room for one/),
    ...integrals(path, { ...rule, weights: new Float32Array() }, /a weight for each/),
    ["load", { ...network, weights: [{ ...weights[0], offset: 2 ** 40 }] }, /lies outside/],
    [
      "load",
      { ...network, weights: [{ ...weights[0], shape: [2 ** 40, 2 ** 40] }] },
      /lies outside|overflow/,
    ],
    ["load", { ...network, architecture: { ...architecture, name: "eliza" } }, /no architecture named eliza/],
  ];
  for (const [operation, request, message] of requests) {
    await t.throwsAsync(
      async () => engine.submit(operation, request).result,
      { message },
      `${operation} ${message}`,
    );
  }
  t.is((await score(engine, [row])).length, 2);
});

test("an allocation that fails is reported as such", async (t) => {
  const engine = await engineOf(t);
  await t.throwsAsync(engine.submit("multiply", { size: 2 ** 24, times: 1 }).result, {
    code: "OUT_OF_MEMORY",
  });
});

test("a job stops early when it is cancelled", async (t) => {
  const engine = await engineOf(t);
  const job = engine.submit("multiply", { size: 256, times: 1e9 });
  while (job.flop() === 0) await new Promise(setImmediate);
  job.cancel();
  await t.throwsAsync(job.result, { code: "ABORTED" });
});
