import type { Command } from "commander";
import { openRuns, warnOfGaps } from "./runs.js";
import { addTableFlags, printTables, type TableFlags } from "./tables.js";

export function statsCommand(program: Command): void {
  const command = program
    .command("stats")
    .description("print the paper's tables for one or more runs")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .option("--by <field>", "also give the figures for each value of a field that the run kept");
  addTableFlags(command).action(stats);
}

async function stats(paths: string[], flags: TableFlags & { by?: string }): Promise<void> {
  const { gatherStats } = await import("../studies/stats.js");
  const { statsTables } = await import("../render/tables/stats.js");
  const set = await openRuns(paths);
  const { settings } = set;
  const result = await gatherStats(set.records(), { costs: set.costs(), by: flags.by });
  const status = await warnOfGaps(set);
  await printTables({ settings, status, ...result }, statsTables(result, settings, status), flags);
}
