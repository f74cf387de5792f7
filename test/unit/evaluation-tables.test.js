import test from "ava";
import { EvaluationTally } from "../../dist/evaluation/tables.js";
import { renderEvaluation } from "../../dist/render/terminal/evaluation.js";
import { curvesWith, madeRecord } from "../support/made-records.js";

const recordWith = (id, curves) =>
  madeRecord(id, ["Skipped", ...curves.map((lead) => ({ text: " x", evaluation: { lead } }))], {
    methods: ["lead"],
  });

function tablesOf(records, costs = []) {
  const tally = new EvaluationTally();
  for (const record of records) tally.add(record);
  for (const cost of costs) tally.addCosts(cost);
  return tally.result();
}

test("the paper's curves for integrated gradients give the paper's Δ", (t) => {
  const curves = {
    dispTok: [4.61, 3.52, 3.35, 2.85, 2.5, 2.08],
    rmTok: [0.92, 1.56, 1.69, 2.15, 2.7, 3.46],
    dispSent: [4.61, 1.68, 1.33, 1.22, 1.17],
    rmSent: [0.92, 1.74, 2.13, 2.4, 2.6],
  };
  const text = renderEvaluation(tablesOf([recordWith("a", [curves])]));
  const rows = text.match(/^ {2}lead.*/gm).map((row) => row.trim().split(/ +/).slice(1));
  t.deepEqual(
    rows.map((row) => row.slice(-2).join(" ")),
    ["1.75 n/a", "1.39 n/a", "3.26 n/a", "1.30 n/a"],
  );
  t.deepEqual(
    rows.map((row) => row.slice(0, -2).map(Number)),
    Object.values(curves),
  );
});

test("means are over decisions, and documents with none do not count", (t) => {
  const records = [
    recordWith("a", [1, 1, 1].map(curvesWith)),
    recordWith("b", [curvesWith(5)]),
    recordWith("c", []),
  ];
  t.like(tablesOf(records).methods[0], {
    decisions: 4,
    documents: 2,
    tests: { rmTok: { delta: { mean: 2 } } },
  });
});

test("an interval has the normal width for the number of documents, not of decisions", (t) => {
  // Gains of 0 and 2 have a standard deviation of 1, so the mean of 400 has a standard error of 0.05.
  const records = Array.from({ length: 400 }, (_, i) =>
    recordWith(`${i}`, Array(9).fill(curvesWith(2 * (i % 2)))),
  );
  const tables = tablesOf(records);
  const { delta, curve } = tables.methods[0].tests.dispSent;
  for (const [{ interval }, mean] of [
    [delta, 1],
    [curve[1], 8],
  ]) {
    t.true(Math.abs(interval[0] - (mean - 1.96 * 0.05)) < 0.01, `${interval}`);
    t.true(Math.abs(interval[1] - (mean + 1.96 * 0.05)) < 0.01, `${interval}`);
  }
  t.deepEqual(curve[0].interval, [9, 9]);
  t.deepEqual(tablesOf(records.toReversed()), tables);
});

test("costs are summed, and printed for each document", (t) => {
  const tables = tablesOf(
    [],
    [1, 2].map((n) => ({ occlusion: { seconds: n, passes: 100 * n, gflop: 10 * n } })),
  );
  t.deepEqual(tables.costs, { occlusion: { seconds: 3, passes: 300, gflop: 30, documents: 2 } });
  t.regex(renderEvaluation(tables), /occlusion +1\.500 +150\.0 +15\.0 +2$/);
});

test("methods are compared on the decisions that they share", (t) => {
  const both = { text: " x", evaluation: { lead: curvesWith(1), occlusion: curvesWith(2) } };
  const leadAlone = { text: " y", evaluation: { lead: curvesWith(7) } };
  const settings = { methods: ["lead", "occlusion"] };
  const { methods } = tablesOf([
    madeRecord("a", [leadAlone], settings),
    madeRecord("b", [leadAlone, both], settings),
  ]);
  t.deepEqual(
    methods.map(({ method, decisions, documents, tests }) => [
      method,
      decisions,
      documents,
      tests.rmTok.delta.mean,
    ]),
    [
      ["lead", 1, 1, 1],
      ["occlusion", 1, 1, 2],
    ],
  );
});

test("scores that came from elsewhere have an unknown cost, and a baseline has none", (t) => {
  const methods = ["lead", "shap", "mine"];
  const evaluation = Object.fromEntries(methods.map((method) => [method, curvesWith(1)]));
  const free = { seconds: 0, passes: 0, gflop: 0 };
  const tables = tablesOf(
    [madeRecord("a", [{ text: "x", evaluation }], { methods })],
    [{ fusion: free, lead: free, shap: free, mine: { seconds: 1, passes: 2, gflop: 3 } }],
  );
  t.deepEqual(Object.keys(tables.costs), ["fusion", "lead", "mine"]);
  t.regex(renderEvaluation(tables), /GFLOP\n.*\n +lead .* 0\.0\n +shap .* n\/a\n +mine .* 3\.0\n/);
});
