/** For the commands that read finished runs. */
import type { RecordSet, RunStatus } from "../store/records.js";
import { warn } from "./output.js";

export async function openRuns(paths: string[]): Promise<RecordSet> {
  return (await import("../store/records.js")).openRecords(paths);
}

/** Call it after reading the records, so that it speaks of those that were read. */
export async function warnOfGaps(set: RecordSet): Promise<RunStatus> {
  const { describeGaps } = await import("../store/records.js");
  const status = await set.status();
  const gaps = describeGaps(status);
  if (gaps) warn(`The results lack some documents: ${gaps}.`);
  return status;
}
