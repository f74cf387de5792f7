import { toSumscopeError, refuse } from "../base/errors.js";
import { replaceFile } from "../files/replace.js";
import type { OptionRules } from "../options/validate.js";
import { abortSignal, flag, oneOf, whole } from "../options/values.js";
import type { Settings } from "../record/record.js";
import { paced, peek, type Records } from "../studies/records.js";
import { decisionTable } from "./decisions.js";
import { documentTable } from "./documents.js";
import { type ColumnBatch, formatOf, type Heading } from "./formats.js";
import { scoreTable, sentenceTable, spanTable } from "./long.js";
import type { ExportTable } from "./table.js";
import { wordTable } from "./words.js";

export const TABLES = {
  decisions: decisionTable,
  words: wordTable,
  scores: scoreTable,
  sentences: sentenceTable,
  spans: spanTable,
  documents: documentTable,
};

/** Records that share their settings. The name tells them apart from another run of the same model. */
export interface ExportSet {
  name?: string;
  settings: Settings;
  records(): Records;
}

export interface ExportOptions {
  /** The default is `decisions`. */
  table?: keyof typeof TABLES;
  /** For the table `words`: keep only this many source words for each summary word and method, the best first. */
  top?: number;
  /** Replace the file even if it is not an earlier export. */
  force?: boolean;
  signal?: AbortSignal;
}

export const EXPORT_RULES: OptionRules<ExportOptions> = {
  table: oneOf(Object.keys(TABLES)).given,
  top: whole(1).given,
  force: flag.given,
  signal: abortSignal,
};

/** Writes a table of several runs to a `.csv` or `.parquet` file, with the columns of them all. Returns how many rows. */
export async function writeTable(
  sets: ExportSet[],
  path: string,
  { table = "decisions", top, signal }: ExportOptions = {},
): Promise<number> {
  const { write } = formatOf(path);
  if (top !== undefined && table !== "words")
    refuse(`Option "top" is for the table "words", not "${table}".`);
  if (table === "words" && sets.every(({ settings }) => settings.methods.length === 0))
    refuse("The records have no scores for words. Run with --method direct-gradients.");
  const chosen = TABLES[table] as ExportTable<unknown>;
  const columns = [
    ...new Map(
      sets.flatMap(({ settings }) => chosen.columns(settings)).map((one) => [one.name, one]),
    ).values(),
  ];
  let written = 0;

  async function writeTo(draft: string): Promise<void> {
    // Only the records say which input fields a run has kept.
    const runs = await Promise.all(sets.map((set) => peek(paced(set.records(), signal))));
    const fields = [...new Set(runs.flatMap(({ first }) => Object.keys(first?.fields ?? {})))];
    const own = ["model", "run", ...fields].map((name, i) =>
      i >= 2 && ["model", "run", ...columns.map(({ name }) => name)].includes(name) ? `field_${name}` : name,
    );

    const headings = [...columns, ...own.map((name): Heading => ({ name, type: "STRING" }))];

    async function* blocks(): AsyncGenerator<ColumnBatch> {
      for (const [i, { all }] of runs.entries()) {
        for await (const record of all) {
          const shared = [
            record.settings.model.name,
            sets[i].name,
            ...fields.map((name) => record.fields?.[name]?.toString()),
          ];
          const rows = [...chosen.rows(record, { top })];
          written += rows.length;
          yield [...columns.map(({ cell }) => rows.map(cell)), ...shared.map((cell) => rows.map(() => cell))];
        }
      }
    }
    const settings = sets.map((set) => set.settings);
    await write(draft, headings, blocks(), sets.length === 1 ? settings[0] : settings);
  }

  // A partial table could be taken for a whole one, so the file gets its name only when it is complete.
  await replaceFile(path, writeTo).catch((error: unknown) => {
    throw toSumscopeError(error, "WRITE_FAILED", `Cannot write ${path}`);
  });
  return written;
}
