/** Groups a report's input into runs. */
import { Readable } from "node:stream";
import { toSumscopeError, refuse, SumscopeError } from "../../base/errors.js";
import { differences } from "../../options/settings.js";
import { recordSchema, type Settings, type SummaryRecord } from "../../record/record.js";
import { checker } from "../../store/folder.js";
import { bySettings, type NamedRun, openBySettings } from "../../store/groups.js";
import { peek } from "../../studies/records.js";

/**
 * Paths of run folders and of files of records, or the records themselves. All records in a stream must have
 * the same settings.
 */
export type ReportInput =
  string | readonly string[] | readonly SummaryRecord[] | AsyncIterable<SummaryRecord>;

export type ReportedRun = Pick<NamedRun, "name" | "settings" | "records"> & Partial<NamedRun>;

export async function sourcesOf(input: ReportInput): Promise<ReportedRun[]> {
  if (isStream(input)) return [await fromStream(input)];
  const given = [input].flat();
  if (given.length === 0) refuse("Give a run folder, a file of records or some records.");
  if (given.every((item) => typeof item === "string")) return openBySettings(given);
  return bySettings(given.map(checkedRecord)).map((group, i) =>
    runOf(i, group[0].settings, Readable.from(group)),
  );
}

const isStream = (input: unknown): input is AsyncIterable<unknown> => Symbol.asyncIterator in Object(input);

/** Reads each record only when the report asks for it, so that only one record is in memory at a time. */
async function fromStream(stream: AsyncIterable<unknown>): Promise<ReportedRun> {
  async function* records(): AsyncGenerator<SummaryRecord> {
    let index = 0;
    let settings: Settings | undefined;
    for await (const item of stream) {
      const record = checkedRecord(item, index++);
      const difference = differences(record.settings, (settings ??= record.settings));
      if (difference)
        throw new SumscopeError("RUN_MISMATCH", `A stream is one run, but in "${record.id}", ${difference}.`);
      yield record;
    }
  }
  const { first, all } = await peek(records());
  if (!first) throw new SumscopeError("INVALID_INPUT", "There are no records to report on.");
  return runOf(0, first.settings, all);
}

/** Wraps records that were passed in directly. Such a run has no costs, and no list of missing records. */
function runOf(index: number, settings: Settings, records: AsyncIterable<SummaryRecord>): ReportedRun {
  return { name: `run ${index + 1}`, settings, records: () => records };
}

function checkedRecord(record: unknown, index: number): SummaryRecord {
  try {
    return checker(recordSchema, "a record")(record);
  } catch (error) {
    throw toSumscopeError(error, "INVALID_INPUT", `Record ${index}`);
  }
}
