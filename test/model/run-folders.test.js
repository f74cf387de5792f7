import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { run } from "../../dist/run/run.js";
import { withWeights } from "../support/checkpoints.js";
import { writeLines } from "../support/made-records.js";
import { articles, linesIn, sameRecords, valuesIn } from "../support/runs.js";
import { scratch } from "../support/scratch.js";
import { fixture, OTHER, TINY } from "../support/tiny.js";

/** `go` runs rows into one folder, and also tells which documents it analysed. */
function setUp(t) {
  const folder = scratch(t);
  const out = join(folder, "out");
  async function go(rows, options = {}) {
    const analysed = [];
    const data = typeof rows === "string" ? rows : writeLines(folder, "data.jsonl", rows);
    const onCosts = (id) => analysed.push(id);
    const counts = await run(data, { ...TINY, minLength: 4, maxLength: 8, out, onCosts, ...options });
    return { ...counts, analysed: analysed.sort() };
  }
  return { folder, out, go };
}

test.serial("a higher limit, another batch size and another file format all resume", async (t) => {
  const { folder, go } = setUp(t);
  t.deepEqual(await go(articles(4), { limit: 2 }), {
    total: 2,
    done: 2,
    failed: 0,
    analysed: ["doc-0", "doc-1"],
  });
  const csv = join(folder, "data.csv");
  writeFileSync(csv, ["id,text", ...articles(4).map(({ id, text }) => `${id},${text}`)].join("\r\n"));
  t.deepEqual(await go(csv, { batchSize: 3 }), {
    total: 4,
    done: 4,
    failed: 0,
    analysed: ["doc-2", "doc-3"],
  });
  t.deepEqual((await go(articles(4))).analysed, []);
});

test.serial("only a record that was cut short is redone", async (t) => {
  const { folder, out, go } = setUp(t);
  await go(articles(3));
  const whole = join(folder, "whole");
  cpSync(out, whole, { recursive: true });
  const path = join(out, "records.jsonl");
  for (const [cut, analysed] of [
    [1, []],
    [2, ["doc-2"]],
    [500, ["doc-2"]],
  ]) {
    writeFileSync(path, readFileSync(path).subarray(0, -cut));
    appendFileSync(join(out, "costs.jsonl"), '{"id": "doc-');
    t.deepEqual((await go(articles(3))).analysed, analysed);
    sameRecords(t, out, whole);
  }

  const [first, , last] = linesIn(out, "records");
  writeFileSync(path, `${first}\n\0\0\n${last}\n`);
  await t.throwsAsync(go(articles(3)), { message: /records\.jsonl, line 2: .*Delete that line/ });
  writeFileSync(path, `${first}\n${last}\n`);
  t.deepEqual((await go(articles(3))).analysed, ["doc-1"]);
  sameRecords(t, out, whole);
});

test.serial("bad rows and duplicates are set aside once, and can be mended", async (t) => {
  const { out, go } = setUp(t);
  const good = articles(5).map((row) => ({ ...row, summary: "The bridge shut." }));
  const rows = [
    good[0],
    { ...good[1], text: "" },
    { ...good[2], id: "doc-0" },
    { ...good[3], summary: "Long. ".repeat(2000) },
    good[4],
  ];
  const options = { summaryField: "summary" };
  await go(rows, options);
  t.deepEqual(await go(rows, options), { total: 5, done: 2, failed: 3, analysed: [] });
  const failures = valuesIn(out, "failures");
  t.deepEqual(
    failures.map(({ line, id }) => [line, id]),
    [
      [2, "doc-1"],
      [3, "doc-0"],
      [4, "doc-3"],
    ],
  );
  t.regex(failures[1].reason, /Duplicate id: .*line 1/);

  t.deepEqual(await go(good, options), {
    total: 5,
    done: 5,
    failed: 0,
    analysed: ["doc-1", "doc-2", "doc-3"],
  });
  t.deepEqual(linesIn(out, "failures"), []);
});

test.serial("a duplicate is found across shards", async (t) => {
  const { go } = setUp(t);
  const [row] = articles(1);
  t.like(await go([row, row], { shard: { index: 1, count: 2 } }), { done: 0, failed: 1 });
});

test.serial("other settings, weights, shards or input are refused by name, and change nothing", async (t) => {
  const { folder, out, go } = setUp(t);
  const rows = articles(3);
  const model = join(folder, "model");
  cpSync(TINY.model, model, { recursive: true });
  await go(rows, { model });
  const state = () => ["run.json", "rows", "records", "costs"].map((kind) => linesIn(out, kind));
  const before = state();

  const refused = (data, options, message) =>
    t.throwsAsync(go(data, options), { code: "RUN_MISMATCH", message });
  await refused(rows, { temperature: 1 }, /temperature is 1, not 0.5/);
  await refused(rows, { methods: ["lead"] }, /methods is lead, not none/);
  await refused(rows, { shard: { index: 0, count: 2 } }, /begun without --shard/);
  await refused(rows, { summary: "Mine." }, /line 1 \("doc-0"\) differs/);
  await refused(rows.with(2, { ...rows[2], text: "Other." }), {}, /line 3 \("doc-2"\) differs/);
  await refused(rows.toReversed(), {}, /line 1 is "doc-2", but was "doc-0"/);
  await refused(rows.slice(0, 2), {}, /ends after 2 rows/);
  await refused(articles(4), {}, /had 3 rows, and .*line 4 is new/);
  const weights = readFileSync(join(model, "model.safetensors"));
  weights[weights.length - 4] ^= 1;
  writeFileSync(join(model, "model.safetensors"), weights);
  await refused(rows, { model }, /model is .*revision/);
  t.deepEqual(state(), before);
});

test.serial("a folder with files of the same names is left alone", async (t) => {
  const { folder, go } = setUp(t);
  const mine = writeLines(folder, "records.jsonl", articles(1));
  await t.throwsAsync(go(mine, { out: folder }), {
    code: "RUN_MISMATCH",
    message: /records\.jsonl but no run\.json/,
  });
  await t.throwsAsync(go(mine, { out: mine }), { code: "WRITE_FAILED" });
});

test.serial(
  "a run on an earlier run keeps its settings, summaries and methods, and adds the new ones",
  async (t) => {
    const { folder, out, go } = setUp(t);
    const [added, direct] = [join(folder, "added"), join(folder, "direct")];
    await go(articles(3), { temperature: 1, methods: ["occlusion"], decisions: "all" });
    await run(out, { out: added, methods: ["attention"] });
    await go(articles(3), {
      temperature: 1,
      methods: ["occlusion", "attention"],
      decisions: "all",
      out: direct,
    });
    sameRecords(t, added, direct);
    const stages = Object.keys(valuesIn(added, "costs")[0].costs);
    t.true(stages.includes("attention"));
    t.false(stages.includes("summary"));
  },
);

test.serial("a new foil or choice of decisions replaces the earlier run's", async (t) => {
  const { folder, out, go } = setUp(t);
  await go(articles(1), { methods: ["lead"], decisions: "all", sample: 1 });
  async function settingsOf(name, options) {
    await run(out, { out: join(folder, name), methods: ["occlusion"], ...options });
    const { methods, sample } = valuesIn(join(folder, name), "records")[0].settings;
    return { methods: methods.sort(), sample };
  }
  t.deepEqual(await settingsOf("same", {}), { methods: ["lead", "occlusion"], sample: 1 });
  t.deepEqual(await settingsOf("chosen", { decisions: [0, 1] }), {
    methods: ["lead", "occlusion"],
    sample: undefined,
  });
  t.deepEqual((await settingsOf("foil", { foil: "the" })).methods, ["occlusion"]);
  await t.throwsAsync(settingsOf("field", { summaryField: "highlights" }), { code: "INVALID_OPTION" });
});

test.serial(
  "a continued run keeps a caller's scores, and redoes only what the new settings change",
  async (t) => {
    const { folder, out, go } = setUp(t);
    const own = (revision) => ({
      name: "own",
      revision: String(revision),
      attribute: ({ source, decisions }) => decisions.map(() => source.tokens.map(() => revision)),
    });
    async function add(from, name, options) {
      await run(from, { out: join(folder, name), ...options });
      const [{ settings, summary, decisions }] = valuesIn(join(folder, name), "records");
      const stages = Object.keys(valuesIn(join(folder, name), "costs")[0].costs);
      return { path: join(folder, name), settings, summary, stages, ...decisions[0] };
    }
    await go(articles(1), { methods: [own(1), "occlusion", "integrated-gradients"], decisions: [0] });

    const evaluated = await add(out, "evaluated", { evaluate: true });
    t.like(evaluated, {
      stages: ["evaluation"],
      settings: { methodRevisions: { own: "1" } },
      summary: { generated: true },
    });
    t.truthy(evaluated.evaluation.own);
    const revised = await add(evaluated.path, "revised", { methods: [own(2)], steps: 4 });
    t.deepEqual(revised.stages.sort(), ["evaluation", "integrated-gradients", "own"]);
    t.is(revised.attribution.own[0], 2);
    t.false((await add(out, "other", { model: OTHER, methods: [own(1)] })).summary.generated);
  },
);

test.serial("a run on a hub model resumes at its own commit after the hub has moved on", async (t) => {
  const { folder, go } = setUp(t);
  const cached = join(folder, "models--some--model");
  function publish(commit, model) {
    cpSync(model, join(cached, "snapshots", commit), { recursive: true });
    mkdirSync(join(cached, "refs"), { recursive: true });
    writeFileSync(join(cached, "refs/main"), commit);
  }
  const before = { ...process.env };
  t.teardown(() => void (process.env = before));
  Object.assign(process.env, { HF_HUB_CACHE: folder, HF_HUB_OFFLINE: "1" });

  publish("a".repeat(40), TINY.model);
  await go(articles(2), { model: "some/model", limit: 1 });
  publish("b".repeat(40), OTHER);
  t.like(await go(articles(2), { model: "some/model" }), { done: 2, analysed: ["doc-1"] });
  t.deepEqual(valuesIn(join(folder, "out"), "records")[1].settings.model, {
    name: "some/model",
    revision: "a".repeat(40),
  });
});

test.serial(
  "a document that overflows is set aside by name, and the others are as they would be",
  async (t) => {
    const { folder, out, go } = setUp(t);
    const model = withWeights(
      t,
      (weights) => (weights["model.encoder.embed_positions.weight"].values[32 * 82] = Infinity),
    );
    const long = { id: "long", text: "The otters eat the trout. ".repeat(12) };
    t.like(await go(articles(3).toSpliced(1, 0, long), { model }), { done: 3, failed: 1 });
    t.regex(valuesIn(out, "failures")[0].reason, /"long".*overflows/);
    await go(articles(3), { model, out: join(folder, "alone") });
    sameRecords(t, out, join(folder, "alone"));
  },
);

test.serial("a slow document does not hold up the records of those after it", async (t) => {
  const { go } = setUp(t);
  let release;
  const othersStored = new Promise((resolve) => (release = resolve));
  async function attribute({ id, source }) {
    if (id === "doc-0") await othersStored;
    return [source.tokens.map(() => 0)];
  }
  const options = {
    methods: [{ name: "slow", attribute }],
    decisions: [0],
    onCounts: ({ done }) => done === 11 && release(),
  };
  // A pending promise alone would let the process end.
  const alive = setInterval(() => {}, 1000);
  t.teardown(() => clearInterval(alive));
  t.like(await go(articles(12), options), { done: 12 });
});

test.serial("two engines write one folder", async (t) => {
  const { folder, out, go } = setUp(t);
  await go(articles(9), { device: "cpu,cpu", threads: 1 });
  await go(articles(9), { out: join(folder, "one") });
  sameRecords(t, out, join(folder, "one"));
});

test.serial("another summary for a run keeps its models, its prompt and its sentences", async (t) => {
  const { folder, out, go } = setUp(t);
  const model = fixture("families/qwen2");
  const sentences = ["It rained. It poured.", "It stopped."];
  await go([{ id: "rain", sentences }], { model, lm: model, prompt: "Shorten: {text}" });
  await run(out, { out: join(folder, "again"), summary: "It\nrained" });
  const [[first], [second]] = [out, join(folder, "again")].map((path) => valuesIn(path, "records"));
  t.deepEqual([second.settings, second.source], [first.settings, first.source]);
  t.deepEqual(
    [second.source.sentences.length, second.summary],
    [2, { text: "It\nrained", generated: false }],
  );
});
