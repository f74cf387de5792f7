import { describePlace } from "../../files/place.js";
import type { Settings } from "../../record/record.js";
import type { RunStatus } from "../../store/records.js";
import type { ProvenanceShare } from "../../studies/provenance.js";
import type { Stats } from "../../studies/stats.js";
import { costTables, testTables } from "./evaluation.js";
import { groupTable, modeTables } from "./modes.js";
import { formatCount, fixed, type Table } from "./table.js";

const FAILURES_SHOWN = 5;

/** Builds all the tables that `stats` prints. */
export function statsTables(stats: Stats, settings: Settings, status: RunStatus): Table[] {
  return [
    statusTable(status, stats.truncated),
    ...(stats.documents > 0 ? modeTables(stats, settings) : []),
    ...(stats.by ? [groupTable(stats.by.field, Object.entries(stats.by.groups))] : []),
    ...testTables(stats.evaluation),
    ...costTables(stats.evaluation),
    ...(stats.madeBy?.length ? [provenanceTable(stats.madeBy, status.done)] : []),
  ];
}

/**
 * Lists the processes that made the run. The costs are means over these processes, whose speeds may differ.
 */
function provenanceTable(shares: ProvenanceShare[], done: number): Table {
  const sharded = shares.some(({ shard }) => shard);
  const unknown = shares.reduce((left, { documents }) => left - documents, done);
  const head = [
    "shard",
    "started (UTC)",
    "device",
    "precision",
    "threads",
    "versions",
    "documents",
    "seconds each",
  ];
  const rows = shares.map(
    ({ shard = "", started, device, processor, dtype, threads, versions, documents, seconds }) => [
      shard,
      started.slice(0, 19).replace("T", " "),
      `${device} (${processor})`,
      dtype,
      formatCount(threads),
      Object.values(versions).join(", "),
      formatCount(documents),
      fixed(seconds / documents, 3),
    ],
  );
  const first = sharded ? 0 : 1;
  return {
    title: "Made by",
    head: head.slice(first),
    align: "llllrlrr".slice(first),
    rows: rows.map((row) => row.slice(first)),
    notes: [
      "The table has a row for each start of the run and for each worker. The versions are those of sumscope, libtorch and Node.",
      ...(unknown > 0 ? [`Nothing says what made the other ${formatCount(unknown, "document")}.`] : []),
    ],
  };
}

/** Counts the documents that the other tables are based on, and the documents that failed or are missing. */
function statusTable(
  { done, failed, failures, missing, missingShards }: RunStatus,
  truncated: number,
): Table {
  const notes = failures
    .slice(0, FAILURES_SHOWN)
    .map((failure) => `Set aside, ${describePlace(failure)}: ${failure.reason}`);
  if (failed > FAILURES_SHOWN)
    notes.push(`The run folder lists the other ${formatCount(failed - FAILURES_SHOWN)}.`);
  if (missingShards.length > 0) notes.push(`Shards never started: ${missingShards.join(", ")}.`);
  if (truncated > 0) notes.push(`The model read only the start of ${formatCount(truncated, "document")}.`);
  return {
    title: "Documents",
    head: ["done", "failed", "missing"],
    align: "rrr",
    rows: [[done, failed, missing].map((value) => formatCount(value))],
    notes,
  };
}
