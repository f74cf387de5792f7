import { type Line, nameOf, NOT_UTF8 } from "./bytes.js";

/** Where a row is. A file that holds one document has neither `line` nor `item`. */
export interface Place {
  file: string;
  /** The row's first line, from 1. */
  line?: number;
  /** In a JSON array or a Parquet file, from 1. */
  item?: number;
}

export type Fields = Record<string, unknown>;

/** What every format is read into: named fields, or the reason that there are none. */
export type Row = { place: Place } & (
  | {
      fields: Fields;
      /** The file has no names for its fields, so any of the usual ones picks them. */
      unnamed?: true;
    }
  | { problem: string }
);

export function describePlace({ file, line, item }: Place): string {
  return nameOf(file) + (line ? `, line ${line}` : item ? `, item ${item}` : "");
}

/** A damaged line is one bad row. A file that starts with one is in another encoding altogether. */
export function damaged(file: string, { number, problem = "" }: Line): Row {
  if (number === 1 && problem === NOT_UTF8) throw new Error(problem);
  return { place: { file, line: number }, problem };
}
