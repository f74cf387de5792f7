import { displayName } from "./bytes.js";

/** Where a row is. A file that holds one document has neither `line` nor `item`. */
export interface Place {
  file: string;
  /** The row's first line, from 1. */
  line?: number;
  /** In a JSON array or a Parquet file, from 1. */
  item?: number;
}

export function describePlace({ file, line, item }: Place): string {
  return displayName(file) + (line ? `, line ${line}` : item ? `, item ${item}` : "");
}
