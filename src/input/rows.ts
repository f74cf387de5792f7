/** Picks the reader for a file. Each format's library is loaded only when such a file turns up. */
import { bytesOf, peekBytes, unreadable } from "../files/bytes.js";
import type { DataFile } from "./files.js";
import { articleRow, plain, story, summary } from "./formats/articles.js";
import { jsonRows } from "./formats/json.js";
import { fairseqRows, lineRows } from "./formats/lines.js";
import { type Format, formatOf, isTarget, whyUnread } from "./formats/names.js";
import type { Known, FileRow } from "./formats/row.js";

export interface ReadOptions {
  /** Overrules the file's name and its looks. */
  format?: Format;
  /** What a plain text file holds: one document, or one a line. */
  plain: "document" | "lines";
  /** Whether the summaries will be used. */
  summaries: boolean;
  known: Known;
  onNote?: (message: string) => void;
}

const JSON_START = /^\s*(\[\s*)?\{\s*"/;
const LFS_POINTER = /^version https:\/\/git-lfs/;

/** The rows of one file. Throws if the file as a whole cannot be read. */
export async function* readFileRows(file: DataFile, reading: ReadOptions): AsyncGenerator<FileRow> {
  try {
    yield* await readerOf(file, reading);
  } catch (error) {
    throw unreadable(file.path, error);
  }
}

async function readerOf(
  { path, id }: DataFile,
  reading: ReadOptions,
): Promise<AsyncIterable<FileRow> | FileRow[]> {
  const byLine = reading.plain === "lines";
  const named = reading.format ?? (byLine && isTarget(path) ? "text" : formatOf(path));
  const refusal = named ? undefined : whyUnread(path);
  if (refusal) throw new Error(refusal);

  const stream = bytesOf(path);
  const [head, bytes] = await peekBytes(stream, (head) => head.trim().length >= 32 || /\S.*\n/.test(head));
  /** For a reader that does not take the stream. */
  const close = (): Promise<unknown> => stream.return(undefined);
  if (LFS_POINTER.test(head)) {
    await close();
    throw new Error("It is a Git LFS pointer, not the data. Run `git lfs pull`.");
  }

  // A pipe has no name to go by.
  const format = named ?? (JSON_START.test(head) ? "json" : "text");
  switch (format) {
    case "json":
    case "jsonl":
      return jsonRows(path, bytes);
    case "csv":
    case "tsv":
      return (await import("./formats/csv.js")).csvRows(path, bytes, format === "tsv" ? "\t" : ",", reading);
    case "parquet":
      await close();
      return (await import("./formats/parquet.js")).parquetRows(path, reading.known);
    case "story":
      return articleRow(path, bytes, story, id);
    case "xsum":
      return articleRow(path, bytes, summary, id);
    case "fairseq":
      return fairseqRows(path, bytes, reading.summaries);
    case "lines":
      return lineRows(path, bytes);
    case "text": {
      const looks = reading.format ? undefined : looksOf(head, reading.known);
      if (!looks) return byLine ? lineRows(path, bytes) : articleRow(path, bytes, plain, id);
      await close();
      return [
        {
          place: { file: path },
          problem: `It looks like ${looks}, or give --format text to read it as it is.`,
        },
      ];
    }
  }
}

/** What a file that should be plain text plainly is instead, and the remedy. */
function looksOf(head: string, known: Known): string | undefined {
  const cells = head.split(/[\r\n]/)[0].split("\t");
  if (JSON_START.test(head)) return "JSON. Give --format json";
  if (cells.length > 1 && cells.some(known)) return "a table. Give --format tsv";
  if (/^\s*(?:<!doctype html|<html|\{\\rtf)/i.test(head)) return "markup. Save it as plain text";
}
