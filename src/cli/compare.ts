import type { Command } from "commander";
import { refuse } from "../base/errors.js";
import { note } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";
import { addTableFlags, printTables, type TableFlags } from "./tables.js";
import { list } from "./values.js";

export function compareCommand(program: Command): void {
  const command = program
    .command("compare")
    .description("put two or more runs of the same documents side by side")
    .argument("<run...>", "run folders or files of records, in the order in which to show them")
    .option(
      "--labels <a,b>",
      "a name for each run; numbers, such as training steps, make the figure's x axis",
      list,
    )
    .option("--figure <file.svg>", "also draw each mode's share over the runs");
  addTableFlags(command).action(compare);
}

async function compare(
  paths: string[],
  flags: TableFlags & { labels?: string[]; figure?: string },
): Promise<void> {
  const { compare } = await import("../studies/compare.js");
  const { comparisonTables, seriesTables } = await import("../render/tables/compare.js");
  const { differences } = await import("../options/settings.js");
  const { labelsOf } = await import("../store/groups.js");
  const { figure } = flags;
  if (figure !== undefined && !/\.svg$/i.test(figure))
    refuse(`Cannot draw to ${figure}: end its name in .svg.`);
  if (paths.filter((path) => path === "-").length > 1)
    refuse("Standard input can be read only once: give - in one place.");
  const labels = labelsOf(paths, flags.labels);

  const sets = [];
  for (const path of paths) sets.push(await openRuns([path]));
  const comparer = await compare(sets.map((set) => set.records()));
  for (const set of sets) await warnOfGaps(set);
  const series = comparer.series(labels);
  const settings = sets.map((set) => set.settings);
  if (figure !== undefined) {
    const { seriesSvg } = await import("../render/figures/svg.js");
    await (await import("../files/replace.js")).saveText(figure, seriesSvg(series));
    note(`Wrote ${figure}.`);
  }

  if (sets.length > 2) return printTables({ settings, ...series }, seriesTables(series, settings), flags);
  const [first, second] = settings;
  const result = comparer.ofTwo();
  const tables = comparisonTables(result, flags.labels ?? paths, differences(second, first));
  await printTables({ settings: { first, second }, ...result }, tables, flags);
}
