import { type Test, TESTS } from "../../evaluation/budgets.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import { count, fixed, type Table } from "./table.js";

const TITLES: Record<Test, string> = {
  dispTok: "DispTok: NLL with only the n best tokens shown (lower is better)",
  rmTok: "RmTok: NLL with the n best tokens masked (higher is better)",
  dispSent: "DispSent: NLL with only the n best sentences shown (lower is better)",
  rmSent: "RmSent: NLL with the n best sentences removed (higher is better)",
};

/** The halves of the paper's Tables 10 and 11. */
export function testTables({ budgets, methods }: EvaluationTables): Table[] {
  if (methods.length === 0) return [];
  const [{ decisions, documents }] = methods;
  const notes = [
    `Means over ${count(decisions, "decision")} of ${count(documents, "document")}.`,
    "Δ is the mean change from n = 0, signed so that more is better.",
    documents > 1
      ? "Its interval comes from resampling documents, and is too narrow when they are few."
      : "An interval needs more than one document.",
  ];
  return TESTS.map((test) => ({
    title: TITLES[test],
    head: ["method", ...budgets[test].map((n) => `n=${n}`), "Δ", "95% interval"],
    align: "l".padEnd(budgets[test].length + 3, "r"),
    rows: methods.map(({ method, tests }) => {
      const { curve, delta } = tests[test];
      const interval = delta.interval?.map((end) => fixed(end)).join(" to ") ?? "n/a";
      return [method, ...[...curve, delta].map(({ mean }) => fixed(mean)), interval];
    }),
    notes: test === TESTS.at(-1) ? notes : undefined,
  }));
}

export function costTables({ costs }: EvaluationTables): Table[] {
  const rows = Object.entries(costs).map(([stage, { seconds, passes, gflop, documents }]) => [
    stage,
    fixed(seconds / documents, 3),
    fixed(passes / documents, 1),
    fixed(gflop / documents, 1),
    count(documents),
  ]);
  const head = ["stage or method", "seconds", "passes", "GFLOP", "documents"];
  return rows.length > 0 ? [{ title: "Cost for each document", head, align: "lrrrr", rows }] : [];
}
