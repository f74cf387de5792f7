/** The entries of `export`, which replace an earlier table but never a data set. */
import { stat } from "node:fs/promises";
import { refuse } from "../base/errors.js";
import type { FileRow } from "../input/formats/row.js";
import { readFileRows } from "../input/rows.js";
import { validateOptions } from "../options/validate.js";
import { EXPORT_RULES, type ExportOptions, type ExportSet, writeTable } from "./write.js";

/** Writes a row for each decision to a `.csv` or `.parquet` file, and returns how many. */
export async function exportDecisions(
  set: ExportSet,
  path: string,
  options: { signal?: AbortSignal } = {},
): Promise<number> {
  return exportTable(
    [set],
    path,
    validateOptions("exportDecisions", options, { signal: EXPORT_RULES.signal }),
  );
}

/** Writes any of the tables, for one run or several. The file has the columns of all the runs. */
export async function exportTable(
  sets: ExportSet[],
  path: string,
  options: ExportOptions = {},
): Promise<number> {
  validateOptions("exportTable", options, EXPORT_RULES);
  if (/\.(csv|parquet)$/i.test(path) && (await holdsDocuments(path)))
    refuse(`${path} holds a data set, and no earlier export. Give another name, or delete it first.`);
  return writeTable(sets, path, options);
}

const ROWS_SEEN = 50;
/** Matches three words, or a sentence in a script that has no spaces. */
const PROSE = /\p{L}\S* +\S+ +\S|[^\0-\u2e7f]{8}/u;

/** A run does not know where its data set is now, so this looks at the file's content. */
async function holdsDocuments(path: string): Promise<boolean> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  let seen = 0;
  try {
    for await (const row of readFileRows(
      { path },
      { plain: "document", summaries: false, known: () => true },
    )) {
      if (isExported(row)) return false;
      if ("problem" in row || PROSE.test(Object.values(row.fields).flat().join("\n"))) return true;
      if (++seen === ROWS_SEEN) break;
    }
    return false;
  } catch {
    // An unreadable file may be a data set in another encoding. A Parquet file of 100 bytes or less holds nothing.
    return (await stat(path)).size > (/\.csv$/i.test(path) ? 0 : 100);
  }
}

/** Every table has these columns, and has had since the first version. */
function isExported(row: FileRow): boolean {
  const has = (name: string): boolean => "fields" in row && name in row.fields;
  return ["id", "start", "end"].every(has) && ["token", "word"].some(has);
}
