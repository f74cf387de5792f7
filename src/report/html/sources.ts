/** Sorts what a report is given into one run, or two to compare. */
import { basename, resolve } from "node:path";
import { Readable } from "node:stream";
import { coded, refuse, SumscopeError } from "../../errors.js";
import { kindOf } from "../../files/paths.js";
import { recordSchema, type SummaryRecord } from "../../record.js";
import { checker } from "../../store/folder.js";
import { openRecords, type RecordSet } from "../../store/records.js";
import { differences } from "../../settings.js";

/** Paths of run folders and of files of records, or the records themselves. */
export type ReportInput = string | readonly string[] | readonly SummaryRecord[];

export interface RunSource extends RecordSet {
  name: string;
}

export async function sourcesOf(input: ReportInput): Promise<RunSource[]> {
  const given = [input].flat();
  if (given.length === 0) refuse("Give a run folder, a file of records or some records.");
  return given.every((item) => typeof item === "string") ? fromPaths(given) : fromRecords(given.map(checked));
}

async function fromPaths(paths: string[]): Promise<RunSource[]> {
  if (paths.length === 1) return [{ name: nameOf(paths[0]), ...(await openRecords(paths)) }];
  const opened = [];
  for (const path of paths) {
    // Each path is opened twice: for its settings, then with the others that share them.
    if ((await kindOf(path)) === "pipe") refuse(`${path} is a pipe, and must come alone. Save it to a file.`);
    opened.push({ path, settings: (await openRecords(path)).settings });
  }
  const groups = bySettings(opened).map((group) => group.map(({ path }) => path));
  const alike = new Set(groups.map(([path]) => nameOf(path))).size < groups.length;
  return Promise.all(
    groups.map(async (group) => ({
      name: alike ? group[0] : nameOf(group[0]),
      ...(await openRecords(group)),
    })),
  );
}

function fromRecords(records: SummaryRecord[]): RunSource[] {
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

function bySettings<T extends Pick<RecordSet, "settings">>(items: T[]): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.find(([first]) => !differences(item.settings, first.settings));
    if (group) group.push(item);
    else if (groups.push([item]) > 2) {
      const [second, third] = [1, 2].map((i) => differences(groups[i][0].settings, groups[0][0].settings));
      throw new SumscopeError(
        "RUN_MISMATCH",
        `A report compares two runs at most, but there are three sets of settings. In the second, ${second}. In the third, ${third}.`,
      );
    }
  }
  return groups;
}

function nameOf(path: string): string {
  return basename(resolve(path)).replace(/\.jsonl(\.gz)?$/i, "");
}
