/** The benchmarks' results, as tables. */
import type { Estimate } from "../evaluation/bootstrap.js";
import { BUDGETS } from "../evaluation/budgets.js";
import type { Cost } from "../record/record.js";
import { FEWEST_DOCUMENTS } from "../render/tables/evaluation.js";
import { formatCount, fixed, percent, formatRange, type Table } from "../render/tables/table.js";
import { renderTables } from "../render/terminal/table.js";
import type { MethodComparison, Totals } from "./method-comparison.js";
import type { Machine, StagesResult } from "./stages.js";
import type { TwoStageResult } from "./two-stage.js";

const megabytes = (bytes: number): string => fixed(bytes / 2 ** 20, bytes < 2 ** 23 ? 1 : 0);

function describe({ name, dtype, threads, processor, rate }: Machine): string {
  const device = `${processor}, ${name === "cpu" ? formatCount(threads, "thread") : name}`;
  return `${device}, ${dtype}: ${fixed(rate, 0)} GFLOP/s at large matrix products.`;
}

export function renderStages(result: StagesResult): string {
  return renderTables([stagesTable(result), batchesTable(result)]);
}

function batchesTable({ batches, busy, mainThreadSeconds, documents }: StagesResult): Table {
  return {
    title: "Batches",
    head: ["operation", "batches", "mean rows", "full"],
    align: "lrrr",
    rows: batches.map(({ operation, batches, rows, fill }) => [
      operation,
      formatCount(batches),
      fixed(rows, 1),
      percent(fill, 0),
    ]),
    notes: [
      `The device was busy for ${percent(busy)} of the time. The main thread took ${fixed((1000 * mainThreadSeconds) / documents, 1)} ms for each document.`,
    ],
  };
}

function stagesTable(result: StagesResult): Table {
  const { machine, device, seconds } = result;
  const cells = (stage: string, cost: Cost): string[] => {
    const rate = cost.seconds > 0 ? cost.gflop / cost.seconds : 0;
    return [
      stage,
      fixed(cost.seconds),
      formatCount(cost.passes),
      fixed(rate, 0),
      percent(rate / machine.rate, 0),
    ];
  };
  return {
    title: [
      formatCount(result.documents, "document"),
      formatCount(result.sourceTokens, "source token"),
      formatCount(result.decisions, "decision"),
    ].join(", "),
    head: ["stage", "seconds", "passes", "GFLOP/s", "of the rate", "working MB"],
    align: "lrrrrr",
    rows: [
      ...result.stages.map((stage) => [...cells(stage.stage, stage), megabytes(stage.peakBytes)]),
      [
        ...cells("all that ran", device),
        megabytes(Math.max(0, ...result.stages.map(({ peakBytes }) => peakBytes))),
      ],
    ],
    notes: [
      describe(machine),
      `${fixed(seconds)} s in all. Peak memory ${megabytes(result.peakProcessBytes)} MB, weights included.`,
    ],
  };
}

export function twoStageTables({
  perDecision,
  perSummary,
  documents,
  sourceTokens,
  machine,
}: TwoStageResult): Table[] {
  const setting = `${formatCount(documents, "document")}, ${formatCount(sourceTokens, "source token")}. ${describe(machine)}`;
  const comparisons = { "One decision of each document": perDecision, "Whole summaries": perSummary };
  return Object.entries(comparisons).flatMap(([title, comparison]) =>
    comparison
      ? [
          costTable(title, comparison, setting),
          ratioTable(title, comparison),
          dispTokTable(title, comparison),
        ]
      : [],
  );
}

/** Three digits or more, then the interval. */
function withInterval({ mean, interval }: Estimate): string {
  if (!Number.isFinite(mean)) return "n/a";
  const shown = (value: number): string =>
    mean >= 100 ? formatCount(Math.round(value)) : fixed(value, mean >= 10 ? 1 : 2);
  return interval ? `${shown(mean)} (${formatRange(interval, shown)})` : shown(mean);
}

function intervalNotes({ documents }: MethodComparison): string[] {
  if (documents < 2) return ["An interval needs more than one document."];
  const caveat =
    documents < FEWEST_DOCUMENTS ? " With so few documents, the intervals are far too narrow." : "";
  return [`In brackets, 95% intervals from resampling the ${documents} documents.${caveat}`];
}

function extrapolationNotes({ methods }: MethodComparison): string[] {
  return methods
    .filter(({ extrapolated }) => extrapolated)
    .map(({ method }) => `${method} is extrapolated from one batch of each document.`);
}

function costTable(title: string, comparison: MethodComparison, setting: string): Table {
  const row = (name: string, { perDocument, largestBatch, peakBytes }: Totals): string[] => [
    name,
    withInterval(perDocument.seconds),
    withInterval(perDocument.gflop),
    formatCount(Math.round(perDocument.passes.mean)),
    formatCount(largestBatch),
    megabytes(peakBytes),
  ];
  return {
    title: `${title} (${formatCount(comparison.decisions, "decision")}): mean cost of a document`,
    head: ["method", "seconds", "GFLOP", "passes", "batch", "working MB"],
    align: "lrrrrr",
    rows: comparison.methods.flatMap((side) => [
      row(side.method, side),
      ...Object.entries(side.stages ?? {}).map(([stage, totals]) => row(`– ${stage}`, totals)),
    ]),
    notes: [
      "The batch size and the memory are the largest values measured in any pass.",
      ...extrapolationNotes(comparison),
      ...intervalNotes(comparison),
      setting,
    ],
  };
}

function ratioTable(title: string, comparison: MethodComparison): Table {
  const [first, ...others] = comparison.methods;
  return {
    title: `${title}: how many times as much ${first.method} takes`,
    head: ["as", "time", "arithmetic", "working memory"],
    align: "lrrr",
    rows: others.map((side) => [
      side.method,
      ...(["speedup", "arithmeticRatio", "memoryRatio"] as const).map((name) =>
        withInterval({ mean: side[name], interval: side[`${name}Interval`] }),
      ),
    ]),
    notes: extrapolationNotes(comparison),
  };
}

function dispTokTable(title: string, { methods }: MethodComparison): Table {
  const scored = methods.filter(({ dispTok }) => dispTok);
  return {
    title: `${title}: DispTok, the NLL with only the n best tokens shown (lower is better)`,
    head: ["n", ...scored.map(({ method }) => method)],
    align: "r".repeat(scored.length + 1),
    rows: BUDGETS.dispTok.map((n, at) => [
      formatCount(n),
      ...scored.map((side) =>
        withInterval({ mean: side.dispTok![at], interval: side.dispTokIntervals![at] }),
      ),
    ]),
  };
}
