/** The formats of `export`. A long table has millions of rows, so both take them in blocks. */
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import { type ColumnSource, fileWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import type { Settings } from "../../record.js";
import type { Cell, Column } from "./table.js";

export type Heading = Pick<Column<never>, "name" | "type">;
/** [column][row] */
export type Block = Cell[][];

interface Format {
  blockRows: number;
  write(
    path: string,
    headings: Heading[],
    blocks: AsyncIterable<Block>,
    settings: Settings | Settings[],
  ): Promise<void>;
}

const csv: Format = {
  blockRows: 5_000,
  write: (path, headings, blocks) =>
    pipeline(async function* () {
      // Without the byte order mark, Excel takes the file for Windows-1252.
      yield `\ufeff${headings.map(({ name }) => quoted(name)).join()}\n`;
      for await (const block of blocks) yield csvLines(block);
    }, createWriteStream(path)),
};

/** Always in quotes, since a token's leading space is part of it. */
const quoted = (text: string): string =>
  stringify([[text]], { escape_formulas: true, quoted_string: true, eof: false });

/** Quoting is most of the work, and most texts of a block are repeats, so each is quoted once. */
function csvLines(block: Block): string {
  const known = new Map<string, string>();
  function fieldOf(cell: Cell): string {
    if (typeof cell !== "string") return cell === undefined ? "" : String(cell);
    if (!known.has(cell)) known.set(cell, quoted(cell));
    return known.get(cell)!;
  }
  return block[0].map((_, row) => `${block.map((column) => fieldOf(column[row])).join()}\n`).join("");
}

const parquet: Format = {
  // A block is a row group, and each group leaves an entry in memory for the file's footer.
  blockRows: 100_000,
  async write(path, headings, blocks, settings) {
    const columnsOf = (block: Block): ColumnSource[] =>
      headings.map((heading, i) => ({ ...heading, data: block[i] ?? [] }));
    const writer = new ParquetWriter({
      writer: fileWriter(path),
      schema: schemaFromColumnData({ columnData: columnsOf([]) }),
      kvMetadata: [{ key: "sumscope.settings", value: JSON.stringify(settings) }],
    });
    for await (const block of blocks)
      await writer.write({ columnData: columnsOf(block), rowGroupSize: block[0].length });
    await writer.finish();
  },
};

export const FORMATS: Record<string, Format | undefined> = { ".csv": csv, ".parquet": parquet };
