import { type EvaluationTables, EvaluationTally } from "../evaluation/tables.js";
import type { Costs } from "../record.js";
import { paced, type Records } from "./records.js";
import { type Statistics, StatisticsTally } from "./statistics.js";

export interface StatsOptions {
  /** Each document's costs, as a run folder keeps them. */
  costs?: Iterable<{ costs: Costs }> | AsyncIterable<{ costs: Costs }>;
  signal?: AbortSignal;
}

export interface Stats extends Statistics {
  evaluation: EvaluationTables;
}

/** The paper's figures for records that share their settings, from one pass over them. */
export async function gatherStats(
  records: Records,
  { costs = [], signal }: StatsOptions = {},
): Promise<Stats> {
  const [statistics, evaluation] = [new StatisticsTally(), new EvaluationTally()];
  for await (const record of paced(records, signal)) {
    statistics.add(record);
    evaluation.add(record);
  }
  for await (const document of costs) evaluation.addCosts(document.costs);
  return { ...statistics.result(), evaluation: evaluation.result() };
}
