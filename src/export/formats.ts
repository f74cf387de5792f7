/** The formats of `export`. A long table has millions of rows, so both take them by the column. */
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import { type ColumnSource, fileWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import type { Settings } from "../record/record.js";
import type { Cell, Column } from "./table.js";

export type Heading = Pick<Column<never>, "name" | "type">;
/** One record's cells: [column][row] */
export type ColumnBatch = Cell[][];

type Writer = (
  path: string,
  headings: Heading[],
  blocks: AsyncIterable<ColumnBatch>,
  settings: Settings | Settings[],
) => Promise<void>;

const writeCsv: Writer = (path, headings, blocks) =>
  pipeline(async function* () {
    // Without the byte order mark, Excel takes the file for Windows-1252.
    yield `\ufeff${headings.map(({ name }) => fieldOf(name)).join()}\n`;
    for await (const block of blocks) {
      const columns = block.map(fieldsOf);
      yield columns[0].map((_, row) => `${columns.map((column) => column[row]).join()}\n`).join("");
    }
  }, createWriteStream(path));

function fieldOf(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  // Always in quotes, since a token's leading space is part of it.
  return stringify([[cell]], { escape_formulas: true, quoted_string: true, eof: false });
}

/** Quoting is most of the work, and most cells of a column are repeats, so each is done once. */
function fieldsOf(column: Cell[]): string[] {
  const known = new Map<Cell, string>();
  let field = "";
  return column.map((cell, row) => {
    if (row > 0 && cell === column[row - 1]) return field;
    if (typeof cell === "string" && !known.has(cell)) known.set(cell, fieldOf(cell));
    return (field = known.get(cell) ?? fieldOf(cell));
  });
}

/** A row group is held whole, but each one also leaves an entry in memory for the file's footer. */
const ROW_GROUP = { rows: 100_000, records: 100 };

const writeParquet: Writer = async (path, headings, blocks, settings) => {
  let [group, rows]: [ColumnBatch[], number] = [[], 0];
  const columnData = (): ColumnSource[] =>
    headings.map((heading, i) => ({
      ...heading,
      data: ([] as Cell[]).concat(...group.map((block) => block[i])),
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
  for await (const block of blocks) {
    group.push(block);
    rows += block[0].length;
    if (rows >= ROW_GROUP.rows || group.length >= ROW_GROUP.records) await flush();
  }
  await flush();
  await writer.finish();
};

export const FILE_WRITERS: Record<string, Writer | undefined> = {
  ".csv": writeCsv,
  ".parquet": writeParquet,
};
