import { type Command, Option } from "commander";
import type { ExportOptions } from "../export/write.js";
import { formatCount } from "../render/tables/table.js";
import { note } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";
import { number } from "./values.js";

export function exportCommand(program: Command): void {
  program
    .command("export")
    .description("write a table of one or more runs, as CSV or Parquet")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .requiredOption("--out <file>", "the file to write, whose name ends in .csv or .parquet")
    .addOption(
      new Option("--table <name>", "the table to write")
        .choices(["decisions", "words", "scores", "sentences", "spans", "documents"])
        .default("decisions"),
    )
    .option("--top <n>", "for --table words: keep each summary word's n best source words", number)
    .option("--force", "replace the file even if it is not an earlier export")
    .action(
      async (paths: string[], { out, table, top, force }: Required<ExportOptions> & { out: string }) => {
        const { exportTable } = await import("../export/export-table.js");
        const { TABLES } = await import("../export/write.js");
        const { openBySettings } = await import("../store/groups.js");
        // A pipe can be opened only once, so it is pooled with the rest.
        const sets = paths.includes("-") ? [await openRuns(paths)] : await openBySettings(paths);
        const rows = await exportTable(sets, out, { table, top, force });
        for (const set of sets) await warnOfGaps(set);
        note(`Wrote ${formatCount(rows, TABLES[table].noun)} to ${out}.`);
      },
    );
}
