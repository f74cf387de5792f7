import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";
import { fileWriter, parquetWriteRows } from "hyparquet-writer";
import { coded, refuse } from "../../errors.js";
import { replaceFile } from "../../files/replace.js";
import type { Settings, SummaryRecord } from "../../record.js";
import { paced, type Records } from "../../studies/records.js";
import { decisionTable } from "./decisions.js";
import { scoreTable, sentenceTable, spanTable } from "./long.js";
import type { Cell, Column, ExportTable } from "./table.js";

type Rows = AsyncIterable<Cell[]>;
type Heading = Pick<Column<never>, "name" | "type">;
type Writer = (
  path: string,
  columns: Heading[],
  rows: Rows,
  settings: Settings | Settings[],
) => Promise<void>;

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

async function* named(rows: Rows, columns: Heading[]): AsyncGenerator<Record<string, Cell>> {
  for await (const cells of rows) yield Object.fromEntries(columns.map(({ name }, i) => [name, cells[i]]));
}

export const TABLES = {
  decisions: decisionTable,
  scores: scoreTable,
  sentences: sentenceTable,
  spans: spanTable,
};

/** Records that share their settings. A name tells it from another run of the same model. */
export interface ExportSet {
  name?: string;
  settings: Settings;
  records(): Records;
}

export interface ExportOptions {
  /** Default `decisions`. */
  table?: keyof typeof TABLES;
  signal?: AbortSignal;
}

/** Writes a row for each decision to a `.csv` or `.parquet` file, and returns how many. */
export function exportDecisions(
  set: ExportSet,
  path: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<number> {
  return exportTable([set], path, { signal });
}

/** The same for any of the tables, and for several runs in one file, which has the columns of them all. */
export async function exportTable(
  sets: ExportSet[],
  path: string,
  { table = "decisions", signal }: ExportOptions = {},
): Promise<number> {
  const write =
    WRITERS[extname(path).toLowerCase()] ??
    refuse(`Cannot export to ${path}: end its name in .csv or .parquet.`);
  if (!Object.hasOwn(TABLES, table))
    refuse(`There is no table "${table}". Use ${Object.keys(TABLES).join(", ")}.`);
  const chosen = TABLES[table] as ExportTable<unknown>;
  const columns = [
    ...new Map(
      sets.flatMap(({ settings }) => chosen.columns(settings)).map((one) => [one.name, one]),
    ).values(),
  ];
  let written = 0;

  async function writeTo(draft: string): Promise<void> {
    // The fields that a run kept show only in its records.
    const runs = await Promise.all(sets.map((set) => peek(paced(set.records(), signal))));
    const fields = [...new Set(runs.flatMap(({ first }) => Object.keys(first?.fields ?? {})))];
    const own = ["model", "run", ...fields].map((name, i) =>
      i >= 2 && ["model", "run", ...columns.map(({ name }) => name)].includes(name) ? `field_${name}` : name,
    );

    async function* rows(): Rows {
      for (const [i, { all }] of runs.entries()) {
        for await (const record of all) {
          const shared = [
            record.settings.model.name,
            sets[i].name,
            ...fields.map((name) => record.fields?.[name]?.toString()),
          ];
          for (const row of chosen.rows(record)) {
            yield [...columns.map(({ cell }) => cell(row)), ...shared];
            written++;
          }
        }
      }
    }
    const headings = [...columns, ...own.map((name): Heading => ({ name, type: "STRING" }))];
    await write(
      draft,
      headings,
      rows(),
      sets.length === 1 ? sets[0].settings : sets.map(({ settings }) => settings),
    );
  }

  // Half a table would pass for a whole one, so the file gets its name last.
  await replaceFile(path, writeTo).catch((error: unknown) => {
    throw coded(error, "WRITE_FAILED", `Cannot write ${path}`);
  });
  return written;
}

async function peek(
  rest: AsyncGenerator<SummaryRecord>,
): Promise<{ first?: SummaryRecord; all: AsyncIterable<SummaryRecord> }> {
  const head = await rest.next();
  const first = head.done ? undefined : head.value;
  async function* all(): AsyncGenerator<SummaryRecord> {
    if (first) yield first;
    yield* rest;
  }
  return { first, all: all() };
}
