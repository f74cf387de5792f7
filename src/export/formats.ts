/** CSV and Parquet files. A long table has millions of rows, so both writers take the cells column by column. */
import { createReadStream, createWriteStream } from "node:fs";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { asyncBufferFromFile, parquetMetadataAsync, parquetSchema } from "hyparquet";
import { type ColumnSource, fileWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import { refuse } from "../base/errors.js";
import type { Settings } from "../record/record.js";
import type { Cell, Column } from "./table.js";

export type Heading = Pick<Column<never>, "name" | "type">;
/** The cells of one record, indexed as [column][row]. */
export type ColumnBatch = Cell[][];

type Writer = (
  path: string,
  headings: Heading[],
  batches: AsyncIterable<ColumnBatch>,
  settings: Settings | Settings[],
) => Promise<void>;

const writeCsv: Writer = (path, headings, batches) =>
  pipeline(async function* () {
    // Without the byte order mark, Excel takes the file for Windows-1252.
    yield `\ufeff${headings.map(({ name }) => fieldOf(name)).join()}\n`;
    for await (const batch of batches) {
      const columns = batch.map(fieldsOf);
      yield columns[0].map((_, row) => `${columns.map((column) => column[row]).join()}\n`).join("");
    }
  }, createWriteStream(path));

function fieldOf(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  // A string is always quoted, because a token's leading space is part of the token.
  return stringify([[cell]], { escape_formulas: true, quoted_string: true, eof: false });
}

/**
 * Formats a column's cells. Quoting is most of the work and most cells are repeats, so each distinct string is quoted
 * once.
 */
function fieldsOf(column: Cell[]): string[] {
  const quoted = new Map<Cell, string>();
  let field = "";
  return column.map((cell, row) => {
    if (row > 0 && cell === column[row - 1]) return field;
    if (typeof cell === "string" && !quoted.has(cell)) quoted.set(cell, fieldOf(cell));
    return (field = quoted.get(cell) ?? fieldOf(cell));
  });
}

/**
 * The limits on a Parquet row group. A large group costs memory because it is buffered whole, but many small groups
 * also cost memory, because each group keeps an entry for the file's footer.
 */
const ROW_GROUP = { rows: 100_000, records: 100 };

const writeParquet: Writer = async (path, headings, batches, settings) => {
  let [group, rows]: [ColumnBatch[], number] = [[], 0];
  const columnData = (): ColumnSource[] =>
    headings.map((heading, i) => ({
      ...heading,
      data: ([] as Cell[]).concat(...group.map((batch) => batch[i])),
    }));
  const writer = new ParquetWriter({
    writer: fileWriter(path),
    schema: schemaFromColumnData({ columnData: columnData() }),
    kvMetadata: [{ key: "sumscope.settings", value: JSON.stringify(settings) }],
  });
  async function flush(): Promise<void> {
    if (rows > 0) await writer.write({ columnData: columnData(), rowGroupSize: rows });
    [group, rows] = [[], 0];
  }
  for await (const batch of batches) {
    group.push(batch);
    rows += batch[0].length;
    if (rows >= ROW_GROUP.rows || group.length >= ROW_GROUP.records) await flush();
  }
  await flush();
  await writer.finish();
};

/** No table of ours has a longer header. */
const MAX_HEADER_BYTES = 2 ** 16;

async function readCsvHeader(path: string): Promise<string[]> {
  const [header] = parse(await buffer(createReadStream(path, { end: MAX_HEADER_BYTES })), {
    bom: true,
    to: 1,
  });
  return header;
}

async function readParquetHeader(path: string): Promise<string[]> {
  const metadata = await parquetMetadataAsync(await asyncBufferFromFile(path));
  return parquetSchema(metadata).children.map(({ element }) => element.name);
}

interface FileFormat {
  write: Writer;
  readHeader: (path: string) => Promise<string[]>;
}

const FORMATS: Partial<Record<string, FileFormat>> = {
  ".csv": { write: writeCsv, readHeader: readCsvHeader },
  ".parquet": { write: writeParquet, readHeader: readParquetHeader },
};

export function formatOf(path: string): FileFormat {
  return (
    FORMATS[extname(path).toLowerCase()] ??
    refuse(`Cannot export to ${path}: end its name in .csv or .parquet.`)
  );
}
