import { z } from "zod";
import { refuse } from "../base/errors.js";
import { type EvaluationTables, EvaluationTally } from "../evaluation/tables.js";
import { type OptionRules, validateOptions } from "../options/validate.js";
import { abortSignal, isIterable } from "../options/values.js";
import type { SummaryRecord } from "../record/record.js";
import { tagsOf } from "../text/tags.js";
import { type ModeStatistics, ModeTally } from "./modes.js";
import { type DocumentCosts, ProvenanceTally, type ProvenanceShare } from "./provenance.js";
import { paced, type Records } from "./records.js";

export interface StatsOptions {
  /** Each document's costs, as a run folder keeps them. */
  costs?: Iterable<DocumentCosts> | AsyncIterable<DocumentCosts>;
  /** One of the records' `fields`. The figures are then given for each of its values too. */
  by?: string;
  signal?: AbortSignal;
}

export interface Stats extends ModeStatistics {
  evaluation: EvaluationTables;
  /** The processes that made the documents, as far as the costs name them. A group has no such list. */
  madeBy?: ProvenanceShare[];
  by?: { field: string; groups: Record<string, Stats> };
}

const STATS_RULES: OptionRules<StatsOptions> = {
  costs: z.custom(isIterable, "an array or another iterable"),
  by: z.string("the name of a field"),
  signal: abortSignal,
};

const MOST_GROUPS = 200;

class Tally {
  readonly statistics = new ModeTally();
  readonly evaluation = new EvaluationTally();

  result(): Stats {
    return { ...this.statistics.result(), evaluation: this.evaluation.result() };
  }
}

/** The paper's figures for records that share their settings, from one pass over them. */
export async function gatherStats(records: Records, options: StatsOptions = {}): Promise<Stats> {
  const { costs = [], by, signal } = validateOptions("gatherStats", options, STATS_RULES);
  const all = new Tally();
  const groups = new Map<string, Tally>();
  function groupOf({ id, fields = {} }: SummaryRecord, field: string): Tally {
    if (!Object.hasOwn(fields, field))
      refuse(`The record "${id}" has no field "${field}". Make the run with --keep-field ${field}.`);
    const value = String(fields[field] ?? "(none)");
    if (!groups.has(value)) groups.set(value, new Tally());
    if (groups.size > MOST_GROUPS)
      refuse(`The field "${field}" has more than ${MOST_GROUPS} values, which is too many to group by.`);
    return groups.get(value)!;
  }

  for await (const record of paced(records, signal)) {
    const tags = tagsOf(record);
    for (const { statistics, evaluation } of by === undefined ? [all] : [all, groupOf(record, by)]) {
      statistics.add(record, tags);
      evaluation.add(record);
    }
  }
  const provenance = new ProvenanceTally();
  for await (const document of costs) {
    all.evaluation.addCosts(document.costs);
    provenance.add(document);
  }
  const stats = { ...all.result(), madeBy: provenance.result() };
  if (by === undefined) return stats;
  const results = [...groups.keys()].sort().map((value) => [value, groups.get(value)!.result()] as const);
  return { ...stats, by: { field: by, groups: Object.fromEntries(results) } };
}
