/** The benchmarks' results, as tables. */
import { BUDGETS } from "../evaluation/budgets.js";
import type { Cost } from "../record/record.js";
import { count, fixed, percent, type Table } from "../report/tables/table.js";
import { renderTables } from "../report/terminal/table.js";
import type { Machine, StagesResult } from "./stages.js";
import type { Contest, Timing, TwoStageResult } from "./two-stage.js";

const megabytes = (bytes: number): string => fixed(bytes / 2 ** 20, bytes < 2 ** 23 ? 1 : 0);

function describe({ name, dtype, threads, processor, rate }: Machine): string {
  const device = name === "cpu" ? `${processor}, ${count(threads, "thread")}` : name;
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
      count(batches),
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
    return [stage, fixed(cost.seconds), count(cost.passes), fixed(rate, 0), percent(rate / machine.rate, 0)];
  };
  return {
    title: [
      count(result.documents, "document"),
      count(result.sourceTokens, "source token"),
      count(result.decisions, "decision"),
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

export function renderTwoStage(result: TwoStageResult): string {
  const contests = {
    "One decision of each document": result.perDecision,
    "Whole summaries": result.perSummary,
  };
  const setting = `${count(result.documents, "document")}, ${count(result.sourceTokens, "source token")}. ${describe(result.machine)}`;
  return renderTables(
    Object.entries(contests).flatMap(([title, contest]) =>
      contest ? contestTable(title, contest, setting) : [],
    ),
  );
}

function contestTable(
  title: string,
  { decisions, plain, twoStage, speedup, memoryRatio }: Contest,
  setting: string,
): Table {
  const row = (name: string, timing: Timing, curve?: number[] | null): string[] => [
    name,
    fixed(timing.seconds),
    count(timing.passes),
    count(timing.largestBatch),
    megabytes(timing.peakBytes),
    ...BUDGETS.dispTok.map((_, i) => (curve ? fixed(curve[i]) : "")),
  ];
  const label = plain.extrapolated ? " (extrapolated)" : "";
  return {
    title: `${title} (${count(decisions, "decision")})`,
    head: [
      "method",
      "seconds",
      "passes",
      "batch",
      "working MB",
      ...BUDGETS.dispTok.map((n) => (n ? `${n}` : "DispTok 0")),
    ],
    align: "lrrrrrrrrrr",
    rows: [
      row(plain.method + label, plain, plain.dispTok),
      row(twoStage.method, twoStage, twoStage.dispTok),
      ...Object.entries(twoStage.stages ?? {}).map(([stage, timing]) => row(`  ${stage}`, timing)),
    ],
    notes: [
      `${plain.method} takes ${fixed(speedup, 1)}x the time${label} and ${fixed(memoryRatio, 1)}x the working memory of ${twoStage.method}.`,
      "batch: the most rows that a pass really had. DispTok: the NLL with so many tokens shown; lower is better.",
      setting,
    ],
  };
}
