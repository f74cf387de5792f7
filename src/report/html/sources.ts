/** Sorts what a report is given into one run, or two to compare. */
import { Readable } from "node:stream";
import { coded, refuse, SumscopeError } from "../../errors.js";
import { recordSchema, type SummaryRecord } from "../../record.js";
import { checker } from "../../store/folder.js";
import { bySettings, type NamedRun, openBySettings } from "../../store/groups.js";
import { differences } from "../../settings.js";

/** Paths of run folders and of files of records, or the records themselves. */
export type ReportInput = string | readonly string[] | readonly SummaryRecord[];

export async function sourcesOf(input: ReportInput): Promise<NamedRun[]> {
  const given = [input].flat();
  if (given.length === 0) refuse("Give a run folder, a file of records or some records.");
  const runs = given.every((item) => typeof item === "string")
    ? await openBySettings(given)
    : fromRecords(given.map(checked));
  if (runs.length <= 2) return runs;
  const [second, third] = [1, 2].map((i) => differences(runs[i].settings, runs[0].settings));
  throw new SumscopeError(
    "RUN_MISMATCH",
    `A report compares two runs at most, but there are three sets of settings. In the second, ${second}. In the third, ${third}.`,
  );
}

function fromRecords(records: SummaryRecord[]): NamedRun[] {
  return bySettings(records).map((group, i) => ({
    name: `run ${i + 1}`,
    settings: group[0].settings,
    records: () => Readable.from(group),
    costs: () => Readable.from([]),
    status: () =>
      Promise.resolve({ done: group.length, failed: 0, failures: [], missing: 0, missingShards: [] }),
  }));
}

function checked(record: unknown, index: number): SummaryRecord {
  try {
    return checker(recordSchema, "a record")(record);
  } catch (error) {
    throw coded(error, "INVALID_INPUT", `Record ${index}`);
  }
}
