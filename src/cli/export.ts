import type { Command } from "commander";
import { count } from "../report/tables/table.js";
import { note } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";

export function exportCommand(program: Command): void {
  program
    .command("export")
    .description("write one row for each decision, as CSV or Parquet")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .requiredOption("--out <file>", "a name that ends in .csv or .parquet")
    .action(async (paths: string[], { out }: { out: string }) => {
      const { exportDecisions } = await import("../report/export/write.js");
      const set = await openRuns(paths);
      const rows = await exportDecisions(set, out);
      await warnOfGaps(set);
      note(`Wrote ${count(rows, "decision")} to ${out}.`);
    });
}
