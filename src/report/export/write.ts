import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import { fileWriter, parquetWriteRows } from "hyparquet-writer";
import { coded, SumscopeError } from "../../errors.js";
import { replaceFile } from "../../files/replace.js";
import type { Settings } from "../../record.js";
import { paced, type Records } from "../../studies/records.js";
import { tagsOf } from "../../text/tags.js";
import { type Cell, type Column, columnsOf } from "./columns.js";

type Rows = AsyncIterable<Cell[]>;
type Writer = (path: string, columns: Column[], rows: Rows, settings: Settings) => Promise<void>;

const WRITERS: Record<string, Writer | undefined> = {
  ".csv": (path, columns, rows) =>
    pipeline(
      rows,
      stringify({
        columns: columns.map(({ name }) => name),
        header: true,
        bom: true, // or Excel takes the file for Windows-1252
        escape_formulas: true,
        quoted_string: true, // a token's leading space is part of it
        cast: { boolean: String },
      }),
      createWriteStream(path),
    ),
  ".parquet": async (path, columns, rows, settings) =>
    parquetWriteRows({
      writer: fileWriter(path),
      columns: columns.map(({ name, type }) => ({ name, type })),
      rows: named(rows, columns),
      rowGroupSize: 10_000,
      kvMetadata: [{ key: "sumscope.settings", value: JSON.stringify(settings) }],
    }),
};

async function* named(rows: Rows, columns: Column[]): AsyncGenerator<Record<string, Cell>> {
  for await (const cells of rows) yield Object.fromEntries(columns.map(({ name }, i) => [name, cells[i]]));
}

/** Writes a row for each decision to a `.csv` or `.parquet` file, and returns how many. */
export async function exportDecisions(
  set: { settings: Settings; records(): Records },
  path: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<number> {
  const write = WRITERS[extname(path).toLowerCase()];
  if (!write)
    throw new SumscopeError("INVALID_OPTION", `Cannot export to ${path}: end its name in .csv or .parquet.`);
  const columns = columnsOf(set.settings);
  let written = 0;

  async function* rows(): Rows {
    for await (const record of paced(set.records(), signal)) {
      for (const [index, tag] of tagsOf(record).entries()) {
        const row = { record, decision: record.decisions[index], index, tag };
        yield columns.map(({ cell }) => cell(row));
        written++;
      }
    }
  }

  // Half a table would pass for a whole one, so the file gets its name last.
  await replaceFile(path, (draft) => write(draft, columns, rows(), set.settings)).catch((error: unknown) => {
    throw coded(error, "WRITE_FAILED", `Cannot write ${path}`);
  });
  return written;
}
