/** Picks the reader for a file. Each format's library is loaded only when such a file turns up. */
import { type Bytes, bytesOf, peek, unreadable } from "../files/bytes.js";
import { type DataFile, extensionOf } from "./files.js";
import { articleRow, plain, story, summary } from "./formats/articles.js";
import type { Known } from "./formats/csv.js";
import { jsonRows } from "./formats/json.js";
import { fairseqRows, lineRows } from "./formats/lines.js";
import type { Row } from "./formats/row.js";

export interface Reading {
  /** What a plain text file holds: one document, or one a line. */
  plain: "document" | "lines";
  /** Whether the summaries will be used. */
  summaries: boolean;
  known: Known;
}

/** The rows of one file. Throws if the file as a whole cannot be read. */
export async function* rowsOf(file: DataFile, reading: Reading): AsyncGenerator<Row> {
  try {
    yield* await readerOf(file, reading);
  } catch (error) {
    throw unreadable(file.path, error);
  }
}

async function readerOf({ path, id }: DataFile, reading: Reading): Promise<AsyncIterable<Row>> {
  const bytes = bytesOf(path);
  const text = (bytes: Bytes): AsyncIterable<Row> =>
    reading.plain === "lines" ? lineRows(path, bytes) : articleRow(path, bytes, plain, id);

  switch (extensionOf(path)) {
    case ".json":
    case ".jsonl":
    case ".ndjson":
      return jsonRows(path, bytes);
    case ".csv":
    case ".tsv":
    case ".tab":
      return (await import("./formats/csv.js")).csvRows(path, bytes, reading.known);
    case ".parquet":
      return (await import("./formats/parquet.js")).parquetRows(path);
    case ".story":
      return articleRow(path, bytes, story, id);
    case ".summary":
      return articleRow(path, bytes, summary, id);
    case ".source":
      return fairseqRows(path, bytes, reading.summaries);
    case ".target":
      if (reading.plain === "lines") return lineRows(path, bytes);
      throw new Error("It holds summaries. Give the .source file, with --summary-field target to use them.");
    case ".txt":
      return text(bytes);
    default: {
      // A pipe has no name to go by.
      const [head, whole] = await peek(bytes, (head) => head.trim().length >= 16);
      return /^\s*(\[\s*)?\{\s*"/.test(head) ? jsonRows(path, whole) : text(whole);
    }
  }
}
