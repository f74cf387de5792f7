import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { run } from "sumscope";
import { articles } from "../support/runs.js";
import { collect, openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { DEVICE, OTTERS, TINY } from "../support/tiny.js";

const near = (found, expected, share) => Math.abs(found / expected - 1) <= share;

test("a dry run gives each stage's share of the arithmetic, and the sources' lengths", async (t) => {
  const scope = await openTiny(t, { maxSourceTokens: 40 });
  const documents = [1, 2, 9].map((count) => ({
    text: "The otters eat. ".repeat(count),
    summary: "Otters eat.",
  }));
  const [lengths, spent] = [[], { ablation: 0, probing: 0 }];
  function onCosts(_, costs) {
    for (const stage in spent) spent[stage] += costs[stage].gflop;
  }
  for (const document of documents)
    lengths.push((await scope.explain(document, { onCosts })).source.tokens.length);

  const { stages, sources } = await scope.estimate(documents);
  t.deepEqual(sources, { shortest: lengths[0], median: lengths[1], longest: 38, truncated: 1 });
  t.true(Math.abs(stages.probing - spent.probing / (spent.probing + spent.ablation)) < 1e-9);
  const unprobed = await scope.estimate(documents, { probing: false });
  t.deepEqual(Object.keys(unprobed.stages), ["ablation"]);
});

test("of few documents it counts the very passes that the analysis makes", async (t) => {
  const scope = await openTiny(t, {
    methods: ["occlusion", "integrated-gradients", "s+attention"],
    decisions: [2],
  });
  const documents = [OTTERS, { ...OTTERS, summary: "Nobody was stung by it." }];
  const estimate = await scope.estimate(documents);
  scope.runtime.takeUsage();
  await collect(scope.explainAll(documents));
  t.like(estimate, {
    documents: 2,
    sampled: 2,
    passes: scope.runtime.takeUsage().passes,
    summaries: undefined,
    searchSeconds: 0,
  });
  t.true(estimate.seconds > 0 && estimate.workingBytes > 0);
});

test("of many it analyses a sample, which stands for the whole even if the data are sorted", async (t) => {
  let asked = 0;
  const counting = { name: "counting", attribute: ({ source }) => (asked++, [source.tokens.map(() => 0)]) };
  const scope = await openTiny(t, { methods: [counting], decisions: [0] });
  const sentences = (count) => Array.from({ length: count }, (_, i) => `It rained ${i} days.`);
  const documents = Array.from({ length: 5000 }, (_, i) => ({
    sentences: sentences(i < 2500 ? 2 : 6),
    summary: "It",
  }));
  const stages = new Set();
  const estimate = await scope.estimate(documents, { onProgress: ({ stage }) => stages.add(stage) });
  t.true(estimate.documents === 5000 && estimate.sampled === asked && asked <= 64);
  t.deepEqual([...stages], ["reading the documents", "timing the model", "counting a sample"]);

  scope.runtime.takeUsage();
  await collect(scope.explainAll([documents[0], documents.at(-1)]));
  t.true(near(estimate.passes, 2500 * scope.runtime.takeUsage().passes, 0.2));
});

test("the summaries' length is that of the model's own, and the disk that of a run", async (t) => {
  const options = { minLength: 4, maxLength: 40, methods: ["direct-gradients"] };
  const scope = await openTiny(t, options);
  const documents = articles(4);
  const { summaries, diskBytes } = await scope.estimate(documents);
  const records = await collect(scope.explainAll(documents));
  t.deepEqual(summaries, { written: 4, tokens: records.flatMap(({ decisions }) => decisions).length / 4 });

  const [data, out] = ["data.jsonl", "run"].map((name) => join(scratch(t), name));
  writeFileSync(data, documents.map((document) => JSON.stringify(document)).join("\n"));
  await run(data, { ...TINY, ...DEVICE, ...options, out });
  const bytes = readdirSync(out).reduce((sum, name) => sum + statSync(join(out, name)).size, 0);
  t.true(near(diskBytes, bytes, 0.25), `${diskBytes} for ${bytes}`);
});

test("another device's time is the arithmetic over its rate", async (t) => {
  const scope = await openTiny(t, { maxLength: 12, minLength: 4 });
  const { gflop, seconds, rate } = await scope.estimate(articles(2), { tflops: 0.5 });
  t.deepEqual([rate, seconds], [500, gflop / 500]);
  for (const tflops of [0, -1, NaN, Infinity, "100"])
    await t.throwsAsync(scope.estimate([OTTERS], { tflops }), { code: "INVALID_OPTION" });
});

test("a bad document is reported once and left out, and a stalled input can be cancelled", async (t) => {
  const scope = await openTiny(t);
  const errors = [];
  const onError = ({ message }) => errors.push(message);
  t.like(await scope.estimate([{ text: " " }, OTTERS, null], { onError }), { documents: 1, sampled: 1 });
  t.deepEqual(errors.map((message) => message.slice(0, 12)).sort(), ['Document "0"', 'Document "2"']);
  await t.throwsAsync(scope.estimate([OTTERS, { text: " " }]), { code: "INVALID_DOCUMENT" });
  t.like(await scope.estimate([]), { documents: 0, seconds: 0, diskBytes: 0 });

  const control = new AbortController();
  async function* stalled() {
    yield OTTERS;
    control.abort();
    await new Promise(() => {});
  }
  await t.throwsAsync(scope.estimate(stalled(), { signal: control.signal }), { code: "ABORTED" });
});
