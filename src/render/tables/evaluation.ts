import { type Test, TESTS } from "../../evaluation/budgets.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import { formatCount, fixed, formatRange, type Table } from "./table.js";

const TITLES: Record<Test, string> = {
  dispTok: "DispTok: NLL with only the n best tokens shown (lower is better)",
  rmTok: "RmTok: NLL with the n best tokens masked (higher is better)",
  dispSent: "DispSent: NLL with only the n best sentences shown (lower is better)",
  rmSent: "RmSent: NLL with the n best sentences removed (higher is better)",
};

/** With fewer documents than this, a bootstrap confidence interval is far too narrow. */
export const FEWEST_DOCUMENTS = 5;

/**
 * Builds a table for each test, which is half of the paper's Table 10 or 11. Several methods also get a
 * ranking.
 */
export function testTables(evaluation: EvaluationTables): Table[] {
  const { budgets, methods } = evaluation;
  if (methods.length === 0) return [];
  const [{ decisions, documents }] = methods;
  const notes = [
    `Means over ${formatCount(decisions, "decision")} of ${formatCount(documents, "document")}.`,
    "Δ is the mean change from n = 0, signed so that more is better.",
    documents > 1
      ? "Its confidence interval comes from resampling documents, and is too narrow when there are few documents."
      : "An interval needs more than one document.",
  ];
  const tests = TESTS.map((test) => ({
    title: TITLES[test],
    head: ["method", ...budgets[test].map((n) => `n=${n}`), "Δ", "95% interval"],
    align: "l".padEnd(budgets[test].length + 3, "r"),
    rows: methods.map(({ method, tests }) => {
      const { curve, delta } = tests[test];
      return [
        method,
        ...[...curve, delta].map(({ mean }) => fixed(mean)),
        formatRange(delta.interval, fixed),
      ];
    }),
    notes: test === TESTS.at(-1) ? notes : undefined,
  }));
  return methods.length > 1 ? [...tests, rankingTable(evaluation)] : tests;
}

function rankingTable(evaluation: EvaluationTables): Table {
  const { methods, costs, leader } = evaluation;
  const cost = (method: string): string =>
    Object.hasOwn(costs, method) ? fixed(costs[method].gflop / costs[method].documents, 1) : "n/a";
  return {
    title: "The methods, by the mean of the four tests",
    head: ["method", "mean Δ", "95% interval", "behind the leader", "95% interval", "GFLOP"],
    align: "lrrrrr",
    rows: methods
      .toSorted((a, b) => b.overall.mean - a.overall.mean)
      .map(({ method, overall, behindLeader }) => [
        method,
        fixed(overall.mean),
        formatRange(overall.interval, fixed),
        ...(method === leader
          ? ["", ""]
          : [fixed(behindLeader.mean), formatRange(behindLeader.interval, fixed)]),
        cost(method),
      ]),
    notes: [conclusionOf(evaluation), costNote(evaluation)],
  };
}

/** Says which method leads, and which other methods are not significantly behind it. */
export function conclusionOf({ methods, leader }: EvaluationTables): string {
  if (methods[0].documents < FEWEST_DOCUMENTS)
    return `${leader} leads, but there are too few documents to rank the methods reliably.`;
  const close = methods.filter(
    ({ method, behindLeader }) => method !== leader && behindLeader.interval![0] <= 0,
  );
  if (close.length === 0) return `${leader} leads every other method by more than the interval.`;
  return `${leader} leads, but its lead over ${close.map(({ method }) => method).join(", ")} is within the interval.`;
}

export function costNote({ methods: [{ decisions, documents }] }: EvaluationTables): string {
  return `A cost is for one document's evaluated decisions, ${fixed(decisions / documents, 1)} on average, and not for its whole summary.`;
}

export function costTables({ costs }: EvaluationTables): Table[] {
  const rows = Object.entries(costs).map(([stage, { seconds, passes, gflop, documents }]) => [
    stage,
    fixed(seconds / documents, 3),
    fixed(passes / documents, 1),
    fixed(gflop / documents, 1),
    formatCount(documents),
  ]);
  const head = ["stage or method", "seconds", "passes", "GFLOP", "documents"];
  return rows.length > 0 ? [{ title: "Cost for each document", head, align: "lrrrr", rows }] : [];
}
