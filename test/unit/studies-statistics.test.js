import test from "ava";
import { renderLatex } from "../../dist/render/latex.js";
import { modeTables } from "../../dist/render/tables/modes.js";
import { renderTables } from "../../dist/render/terminal/table.js";
import { gatherStats } from "../../dist/studies/stats.js";
import { guess, madeRecord } from "../support/made-records.js";

test("regions, parts of speech, quartiles and rates agree with a count by hand", async (t) => {
  const pair = (fused) => ({ sentences: [0, 1], probability: 0.9, fused });
  const tokens = [
    { text: "The", mode: "LM", sentences: [1, 0] },
    { text: " bridge", hard: true, sentences: [0.1, 0.2], pair: pair(true) },
    { text: " in", mode: "LM", sentences: [0.9, 0] },
    { text: " London", hard: true, sentences: [0.4, 0.3], pair: pair(false) },
    { text: " has", mode: "FT", sentences: [0.5, 0] },
    { text: " problems", sentences: [0, 0.8] },
  ];
  const stats = await gatherStats([madeRecord("a", tokens, { fusion: true })]);
  const counts = Object.entries(stats.regions).map(([name, { count }]) => `${name} ${count}`);
  t.is(counts.join(), "LM 2,CTX 3,PT 0,FT 1,OTHER 0,ALL 6");
  t.deepEqual(stats.regions.CTX, {
    count: 3,
    interval: null,
    of: 6,
    share: 0.5,
    tags: [
      { tag: "NOUN", count: 2, share: 2 / 3 },
      { tag: "PROPN", count: 1, share: 1 / 3 },
    ],
  });
  t.deepEqual(stats.quartiles, { all: [0.425, 0.65, 0.875], ctx: [0.3, 0.4, 0.6] });
  t.like(stats.hard, { ofCtx: { share: 2 / 3 }, ofAll: { share: 2 / 6 } });
  t.like(stats.fusion, { ofHard: { share: 1 / 2 }, ofAll: { share: 1 / 6 } });
  t.is(stats.agreement, null);
});

test("agreement compares the top tokens of the two summarizers without a source", async (t) => {
  const tokens = [" a", " a", " a", " b"].map((other) => ({
    text: " b",
    top: { full: guess(" b"), lm: guess(" c"), empty: guess(" a"), other: guess(other) },
  }));
  t.like(await gatherStats([madeRecord("a", tokens)]), { agreement: { count: 3, of: 4 }, fusion: null });
});

test("no records give plain data with no NaN", async (t) => {
  const stats = await gatherStats([]);
  t.deepEqual(JSON.parse(JSON.stringify(stats)), stats);
});

test("cases are the ten most confident bigrams, in any order of records", async (t) => {
  const pt = (text, lm, full = 1) => ({ text, mode: "PT", probability: { full, lm, empty: 0 } });
  const records = [
    ...Array.from({ length: 12 }, (_, i) => madeRecord(`word ${i}`, ["A", pt(` w${i}`, 0.6 + i / 100)])),
    ...["b", "a"].map((id) =>
      madeRecord(id, ["So Danny Welbeck was named man of", " the", pt(" match", 0.99)]),
    ),
    madeRecord("not chosen by the full model", ["A", pt(" doubt", 1, 0.1)]),
  ];
  const { cases } = await gatherStats(records);
  t.deepEqual(
    cases.PT.map(({ id }) => id),
    ["a", ...[11, 10, 9, 8, 7, 6, 5, 4, 3].map((i) => `word ${i}`)],
  );
  t.like(cases.PT[0], {
    decision: 2,
    prefix: "… Welbeck was named man of the",
    target: " match",
    context: "Welbeck was man of the match.",
  });
  t.deepEqual((await gatherStats(records.toReversed())).cases, cases);
});

test("a signal stops the pass", async (t) => {
  await t.throwsAsync(gatherStats([madeRecord("a", ["A"])], { signal: AbortSignal.abort() }), {
    code: "ABORTED",
  });
});

test("a terminal table lines up wide characters, wraps prose and passes no escape code", (t) => {
  const rows = [
    ["北京", "1", "one two three four five six seven"],
    ["\x1b[2J\n", "22", ""],
  ];
  t.deepEqual(
    renderTables([{ title: "T", head: ["a", "b", "c"], align: "lrp", rows }])
      .split("\n")
      .slice(3),
    ["  北京    1  one two three four five six", "             seven", "  \ufffd[2J   22"],
  );
});

test("in LaTeX, a user's text stays text", (t) => {
  const latex = renderLatex([
    { title: "Δ", head: ["a"], align: "l", rows: [["[\\input{x}] 5% & $_#^~ é北"]] },
  ]);
  t.true(
    latex.includes(
      String.raw`{[}\textbackslash{}input\{x\}] 5\% \& \$\_\#\textasciicircum{}\textasciitilde{} é<U+5317> \\`,
    ),
  );
});

test("the integrals that did not converge are counted, for each method", async (t) => {
  const residual = { "integrated-gradients": 0.2, "guided-occlusion": 0.01 };
  const tokens = [
    "A",
    { text: " b", residual },
    { text: " c", residual, unconverged: ["integrated-gradients"] },
  ];
  const record = madeRecord("a", tokens);
  const stats = await gatherStats([record]);
  t.deepEqual(stats.unconverged, {
    "integrated-gradients": { count: 1, of: 2, share: 0.5 },
    "guided-occlusion": { count: 0, of: 2, share: 0 },
  });
  t.regex(
    renderTables(modeTables(stats, record.settings)),
    /unconverged integrals, of integrated-gradients +1 +2 +50\.0%[^]*--steps/,
  );
});
