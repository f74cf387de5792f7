import { describePlace } from "../../files/place.js";
import type { Settings } from "../../record/record.js";
import type { RunStatus } from "../../store/records.js";
import type { Stats } from "../../studies/stats.js";
import { costTables, testTables } from "./evaluation.js";
import { groupTable, modeTables } from "./modes.js";
import { count, type Table } from "./table.js";

const FAILURES_SHOWN = 5;

/** All that `stats` prints. */
export function statsTables(stats: Stats, settings: Settings, status: RunStatus): Table[] {
  return [
    statusTable(status, stats.truncated),
    ...(stats.documents > 0 ? modeTables(stats, settings) : []),
    ...(stats.by ? [groupTable(stats.by.field, Object.entries(stats.by.groups))] : []),
    ...testTables(stats.evaluation),
    ...costTables(stats.evaluation),
  ];
}

/** What the other tables rest on, and what they lack. */
function statusTable(
  { done, failed, failures, missing, missingShards }: RunStatus,
  truncated: number,
): Table {
  const notes = failures
    .slice(0, FAILURES_SHOWN)
    .map((failure) => `Set aside, ${describePlace(failure)}: ${failure.reason}`);
  if (failed > FAILURES_SHOWN)
    notes.push(`The run folder lists the other ${count(failed - FAILURES_SHOWN)}.`);
  if (missingShards.length > 0) notes.push(`Shards never started: ${missingShards.join(", ")}.`);
  if (truncated > 0) notes.push(`The model read only the start of ${count(truncated, "document")}.`);
  return {
    title: "Documents",
    head: ["done", "failed", "missing"],
    align: "rrr",
    rows: [[done, failed, missing].map((value) => count(value))],
    notes,
  };
}
