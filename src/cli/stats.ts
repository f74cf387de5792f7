import { type Command, Option } from "commander";
import { print } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";

export function statsCommand(program: Command): void {
  program
    .command("stats")
    .description("print the paper's tables for one or more runs")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .option("--json", "print one JSON object")
    .addOption(new Option("--latex", "print tables for a paper").conflicts("json"))
    .action(stats);
}

async function stats(paths: string[], flags: { json?: true; latex?: true }): Promise<void> {
  const { gatherStats } = await import("../studies/stats.js");
  const { statsTables } = await import("../report/tables/stats.js");
  const set = await openRuns(paths);
  const { settings } = set;
  const result = await gatherStats(set.records(), { costs: set.costs() });
  const status = await warnOfGaps(set);
  if (flags.json) return print(JSON.stringify({ settings, status, ...result }));

  const tables = statsTables(result, settings, status);
  if (flags.latex) return print((await import("../report/latex.js")).renderLatex(tables));
  return print((await import("../report/terminal/table.js")).renderTables(tables));
}
