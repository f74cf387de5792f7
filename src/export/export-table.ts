/** The entries of `export`, which replace an earlier table but no other file. */
import { stat } from "node:fs/promises";
import { refuse } from "../base/errors.js";
import { validateOptions } from "../options/validate.js";
import type { Settings } from "../record/record.js";
import { formatOf } from "./formats.js";
import { EXPORT_RULES, type ExportOptions, type ExportSet, TABLES, writeTable } from "./write.js";

/** Writes a row for each decision to a `.csv` or `.parquet` file, and returns how many. */
export async function exportDecisions(
  set: ExportSet,
  path: string,
  options: Pick<ExportOptions, "force" | "signal"> = {},
): Promise<number> {
  const { force, signal } = EXPORT_RULES;
  return exportTable([set], path, validateOptions("exportDecisions", options, { force, signal }));
}

/** Writes any of the tables, for one run or several. The file has the columns of all the runs. */
export async function exportTable(
  sets: ExportSet[],
  path: string,
  options: ExportOptions = {},
): Promise<number> {
  validateOptions("exportTable", options, EXPORT_RULES);
  if (!options.force && !(await isReplaceable(path)))
    refuse(`${path} exists, and is not an earlier export. Give another name, or --force to replace it.`);
  return writeTable(sets, path, options);
}

/** Whether there is nothing at the path to lose, or a file whose header has all the fixed columns of one of our tables. */
async function isReplaceable(path: string): Promise<boolean> {
  const { readHeader } = formatOf(path);
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() || found.size === 0) return true;
  const header = await readHeader(path).catch((): string[] => []);
  // Under settings that turn nothing on, a table has only its fixed columns.
  const plain = { methods: [] } as unknown as Settings;
  return Object.values(TABLES).some((table) =>
    table.columns(plain).every(({ name }) => header.includes(name)),
  );
}
