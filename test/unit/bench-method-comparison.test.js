import test from "ava";
import { twoStageTables } from "#src/bench/tables.js";
import { compareMethods } from "#src/bench/method-comparison.js";
import { renderLatex } from "#src/render/latex.js";

const timing = (seconds, gflop, peakBytes) => ({ seconds, gflop, passes: 1, peakBytes, largestBatch: 1 });
const curve = (nll) => Array(6).fill(nll);
const measured = (rows) =>
  rows.map((trials, i) => ({
    document: String(i),
    protocol: "decision",
    sourceTokens: 9,
    decisions: 2,
    trials,
  }));

test("a ratio is that of the totals, and its interval pairs the methods' documents", (t) => {
  // The documents differ a hundredfold, but on each the first method takes four times as long.
  const rows = [1, 3, 10, 30, 100].map((size) => [
    { attribution: timing(4 * size, 10, 600), dispTok: null },
    {
      probing: timing(size / 4, 1, 50),
      attribution: timing((3 * size) / 4, size, 100 + size),
      dispTok: curve(3),
    },
  ]);
  const comparison = compareMethods(["slow", "quick"], measured(rows));
  t.like(comparison, {
    documents: 5,
    decisions: 10,
    speedup: 4,
    speedupInterval: [4, 4],
    arithmeticRatio: 50 / 149,
    memoryRatio: 3,
    plain: { seconds: 576, extrapolated: true, dispTok: null, perDocument: { seconds: { mean: 115.2 } } },
    twoStage: { seconds: 144, dispTok: curve(1.5), stages: { probing: { gflop: 5 } } },
  });
  const [low, high] = comparison.arithmeticRatioInterval;
  t.true(10 / 101 <= low && low < 50 / 149 && 50 / 149 < high && high <= 5);
});

test("a mean's interval is near the normal one", (t) => {
  // 1 and 3 in turn: a mean of 2, with a standard error of 1 / sqrt(400).
  const rows = Array.from({ length: 400 }, (_, i) =>
    Array(2).fill({ attribution: timing(i % 2 ? 1 : 3, 1, 1), dispTok: null }),
  );
  const [low, high] = compareMethods(["a", "b"], measured(rows)).plain.perDocument.seconds.interval;
  t.true(Math.abs(low - (2 - 1.96 / 20)) < 0.015 && Math.abs(high - (2 + 1.96 / 20)) < 0.015);
});

test("one document has no interval, and a method that runs no pass no ratio of arithmetic", (t) => {
  const rows = [
    [timing(2, 5, 9), timing(1, 0, 0)].map((attribution) => ({ attribution, dispTok: curve(1) })),
  ];
  const perDecision = compareMethods(["occlusion", "lead"], measured(rows));
  const machine = { name: "cpu", dtype: "fp32", threads: 1, processor: "Some CPU", rate: 100 };
  const latex = renderLatex(twoStageTables({ machine, documents: 1, sourceTokens: 9, perDecision }));
  t.true(latex.includes("lead & 2.00 & n/a & n/a \\\\"));
  t.true(latex.includes("An interval needs more than one document."));
});
