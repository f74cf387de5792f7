/** The tables of `export`, as the list of objects that a data frame is made from. */
import { refuse } from "../base/errors.js";
import type { Cell, ExportTable } from "../export/table.js";
import { type ExportOptions, TABLES } from "../export/write.js";
import type { SummaryRecord } from "../record/record.js";
import { formatCount } from "../render/tables/table.js";
import { LIMITS } from "./limits.js";
import { Refusal } from "./refusal.js";

export function exportRows(
  record: SummaryRecord,
  { table = "decisions", top }: ExportOptions,
): Record<string, Cell | null>[] {
  if (top !== undefined && table !== "words")
    refuse(`Option "top" is for the table "words", not "${table}".`);
  if (table === "words" && record.decisions.every(({ attribution }) => !attribution))
    refuse('The record has no scores for words. Ask /explain for "methods": ["direct-gradients"].');
  const chosen = TABLES[table] as ExportTable<unknown>;
  const columns = chosen.columns(record.settings);
  const rows = [];
  for (const row of chosen.rows(record, { top })) {
    if (rows.length === LIMITS.rows)
      throw new Refusal(
        "TOO_LARGE",
        `The table has over ${formatCount(LIMITS.rows)} rows. Take "words", with "top".`,
      );
    rows.push(Object.fromEntries(columns.map(({ name, cell }) => [name, cell(row) ?? null])));
  }
  return rows;
}
