import test from "ava";
import fc from "fast-check";
import { compareRuns, compareSeries, gatherStats } from "../../dist/index.js";
import { conclusionOf } from "../../dist/render/tables/evaluation.js";
import { curvesWith, madeRecord } from "../support/made-records.js";

/** A record with an article of its own. Each letter of `modes` is a word: L for LM, C for CTX. */
function record(article, modes, { id = article, extra = () => ({}), settings } = {}) {
  const tokens = [...modes].map((mode, i) => ({
    text: ` w${i}`,
    mode: mode === "L" ? "LM" : "CTX",
    ...extra(i),
  }));
  const made = madeRecord(id, tokens, settings);
  return { ...made, source: { ...made.source, text: `${made.source.text} ${article}` } };
}
const many = (count, make) => Array.from({ length: count }, (_, i) => make(`article ${i}`, i));

test("documents are matched by article, and changes are counted where the summaries are equal", async (t) => {
  const first = [record("a", "LLCC"), record("b", "LC"), record("c", "C")];
  const second = [record("d", "C"), record("b", "CCC", { id: "7" }), record("a", "LCCL", { id: "8" })];
  const { documents, unit, shares, changes } = await compareRuns(first, second);
  t.deepEqual([documents, unit], [{ shared: 2, onlyFirst: 1, onlySecond: 1, sameSummary: 1 }, "token"]);
  t.like(shares.LM, {
    first: { mean: 0.5 },
    second: { mean: 0.28571429 },
    difference: { mean: -0.21428571 },
  });
  t.like(changes, { LM: { LM: 1, CTX: 1 }, CTX: { LM: 1, CTX: 1 } });
  await t.throwsAsync(compareRuns(first, [record("d", "C")]), { message: /no article in common/ });
});

test("an equal summary is matched wherever it stands among an article's others", async (t) => {
  const [s1, s2, s3] = ["LC", "CCC", "LLLL"].map((modes, i) => record("a", modes, { id: String(i) }));
  for (const second of [
    [s3, s1],
    [s1, s3],
  ]) {
    const { documents } = await compareRuns([s1, s2], second);
    t.like(documents, { shared: 2, sameSummary: 1 });
  }
});

test("no order of the records changes a comparison", async (t) => {
  const document = fc.record({ article: fc.constantFrom("a", "b"), modes: fc.stringMatching(/^[LC]{1,3}$/) });
  // Within a run, one summary of one article has one set of modes.
  const run = fc
    .uniqueArray(document, {
      minLength: 1,
      maxLength: 5,
      selector: ({ article, modes }) => article + modes.length,
    })
    .map((rows) => [
      record("c", "L"),
      ...rows.map(({ article, modes }, i) => record(article, modes, { id: String(i) })),
    ])
    .chain((records) =>
      fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length })),
    );
  const property = fc.asyncProperty(fc.array(run, { minLength: 2, maxLength: 4 }), async (runs) => {
    const [ordered, shuffled] = [0, 1].map((order) =>
      runs.map((both, i) => ({ label: String(i), records: both[order] })),
    );
    t.deepEqual(await compareSeries(shuffled), await compareSeries(ordered));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a series counts the documents that every run has, with the same resamples for all", async (t) => {
  const run = (end, count = 30) => many(count, (article, i) => record(article, (i % 2 ? "LL" : "CC") + end));
  const series = await compareSeries([
    { label: "start", records: run("CC", 31) },
    { label: "middle", records: run("LC").reverse() },
    { label: "end", records: run("LL", 32) },
  ]);
  t.deepEqual(series.documents, { shared: 30, unmatched: [1, 0, 2], sameSummary: 30 });
  t.deepEqual(
    series.runs.map(({ label, shares }) => [label, shares.LM.share]),
    [
      ["start", 0.25],
      ["middle", 0.5],
      ["end", 0.75],
    ],
  );
  // Each run adds one LM token to every document, so equal resamples move the whole interval by a quarter.
  const lowEnds = series.runs.map(({ shares }) => shares.LM.interval[0]);
  t.true(lowEnds[0] < 0.2 && Math.abs(lowEnds[1] - lowEnds[0] - 0.25) < 1e-7);
  t.deepEqual(series.difference.LM, { share: 0.5, interval: [0.5, 0.5] });
});

test("a difference is paired: a steady one is exact, however much the documents vary", async (t) => {
  const run = (last) => many(30, (article, i) => record(article, (i % 2 ? "LLL" : "CCC") + last));
  const { LM } = (await compareRuns(run("C"), run("L"))).shares;
  t.deepEqual(LM.difference, { mean: 0.25, interval: [0.25, 0.25] });
  // Half of the documents have 0 and half 0.75, so the standard error is 0.375 / sqrt(30).
  const [low, high] = LM.first.interval;
  t.true(Math.abs((high - low) / (2 * 1.96 * (0.375 / Math.sqrt(30))) - 1) < 0.1);
});

test("different tokenizers are compared by word", async (t) => {
  const whole = madeRecord("a", [{ text: "Welbeck", mode: "LM" }, " won"]);
  const likely = { full: 0.9, empty: 0.9, lm: 0.9 };
  const pieces = madeRecord("a", [
    { text: "Wel", mode: "LM", probability: likely },
    { text: "beck", mode: "PT" },
    " w",
    "on",
  ]);
  const { unit, shares, changes, changed } = await compareRuns([whole], [pieces]);
  t.deepEqual(changed, [{ ids: ["a", "a"], decisions: [0, 1], text: "Welbeck", modes: ["LM", "PT"] }]);
  t.deepEqual([unit, shares.CTX.second.mean, changes.LM.PT, changes.CTX.CTX], ["word", 0.5, 1, 1]);
});

test("methods are compared on the decisions that both runs evaluated", async (t) => {
  const run = (gains) => [
    record("a", "CCC", { extra: (i) => gains[i] && { evaluation: { m: curvesWith(gains[i]) } } }),
  ];
  const { methods } = await compareRuns(run([9, 1, 0]), run([0, 3, 7]));
  t.like(methods, [{ method: "m", decisions: 1, difference: { mean: 2 } }]);
});

test("stats names the leader, and says which lead is within the interval", async (t) => {
  const gains = (i) => ({ steady: i, best: i + 1, erratic: i + (i % 2 ? 5 : -3.2) });
  const evaluation = (i) =>
    Object.fromEntries(Object.entries(gains(i)).map(([name, gain]) => [name, curvesWith(gain)]));
  const settings = { methods: Object.keys(gains(0)) };
  const stats = await gatherStats(
    many(20, (article, i) =>
      record(article, "C", { settings, extra: () => ({ evaluation: evaluation(i) }) }),
    ),
  );
  t.like(stats.evaluation, {
    leader: "best",
    methods: [{ overall: { mean: 9.5 }, behindLeader: { mean: 1, interval: [1, 1] } }],
  });
  t.is(conclusionOf(stats.evaluation), "best leads, but its lead over erratic is within the interval.");
});

test("stats groups by a kept field, and names one that is missing", async (t) => {
  const records = many(6, (article, i) => ({
    ...record(article, i < 2 ? "LC" : "CC"),
    fields: { domain: i < 2 ? "law" : "news" },
  }));
  const { by } = await gatherStats(records, { by: "domain" });
  t.like(by.groups, {
    law: { documents: 2, regions: { LM: { share: 0.5, interval: [0.5, 0.5] } } },
    news: { documents: 4 },
  });
  await t.throwsAsync(gatherStats(records, { by: "year" }), { message: /--keep-field year/ });
});
