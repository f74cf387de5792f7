/** The table of documents, which has one row for each. It is for screening a training set. */
import { type Candidate, candidatesOf } from "../check/candidates.js";
import { leastSupportOf } from "../check/gate.js";
import { type Decision, MODES, type SummaryRecord } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { columnMaker, type ExportTable } from "./table.js";

const column = columnMaker<SummaryRecord>();

export const documentTable: ExportTable<SummaryRecord> = {
  noun: "document",
  rows: (record) => [record],
  columns: ({ judge }) => [
    column("id", "STRING", ({ id }) => id),
    column("summary", "STRING", ({ summary }) => summary.text),
    column("tokens", "INT32", ({ decisions }) => decisions.length),
    column("truncated", "BOOLEAN", ({ source }) => source.truncated),
    ...MODES.map((mode) =>
      column(`share_${mode.toLowerCase()}`, "DOUBLE", (record) =>
        meanOver(record, (decision) => Number(decision.mode === mode)),
      ),
    ),
    column("source_gain", "DOUBLE", (record) =>
      meanOver(record, ({ logProbability }) => logProbability.full - logProbability.empty),
    ),
    column("absent_names", "INT32", (record) => absentNamesOf(record).length),
    ...(judge ? [column("least_support", "DOUBLE", leastSupportIn)] : []),
  ],
};

function meanOver({ decisions }: SummaryRecord, valueOf: (decision: Decision) => number): number | undefined {
  if (decisions.length === 0) return undefined;
  return rounded(decisions.reduce((sum, decision) => sum + valueOf(decision), 0) / decisions.length);
}

/** The summary's names and numbers that are nowhere in the source, not even in a part that the model did not read. */
export function absentNamesOf(record: Parameters<typeof candidatesOf>[0]): Candidate[] {
  // "Monday" and "2019" are a name and a number, but "last week" is neither.
  const isNameOrNumber = ({ kind, start, end }: Candidate): boolean =>
    kind === "date" ? /[\p{Lu}\d]/u.test(record.summary.text.slice(start, end)) : kind !== "word";
  return candidatesOf(record).filter((span) => span.presence === "absent" && isNameOrNumber(span));
}

function leastSupportIn({ summary: { sentences, unchecked = [] } }: SummaryRecord): number | undefined {
  return sentences && leastSupportOf({ sentences, unchecked });
}
