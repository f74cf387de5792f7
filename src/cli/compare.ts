import type { Command } from "commander";
import { openRuns, warnOfGaps } from "./runs.js";
import { addTableFlags, printTables, type TableFlags } from "./tables.js";

export function compareCommand(program: Command): void {
  const command = program
    .command("compare")
    .description("put two runs of the same documents side by side")
    .argument("<first>", "a run folder or a file of records")
    .argument("<second>", "another");
  addTableFlags(command).action(compare);
}

async function compare(firstPath: string, secondPath: string, flags: TableFlags): Promise<void> {
  const { compareRuns } = await import("../studies/compare.js");
  const { comparisonTables } = await import("../render/tables/compare.js");
  const { differences } = await import("../options/settings.js");
  const [first, second] = [await openRuns([firstPath]), await openRuns([secondPath])];
  const result = await compareRuns(first.records(), second.records());
  for (const set of [first, second]) await warnOfGaps(set);
  const tables = comparisonTables(
    result,
    [firstPath, secondPath],
    differences(second.settings, first.settings),
  );
  await printTables(
    { settings: { first: first.settings, second: second.settings }, ...result },
    tables,
    flags,
  );
}
