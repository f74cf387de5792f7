import type { Command } from "commander";
import type { ReportOptions } from "../page/html/report.js";
import { note, warn } from "./output.js";
import { list, number } from "./values.js";

export function reportCommand(program: Command): void {
  program
    .command("report")
    .summary("write one page that opens offline")
    .description(
      "Write one page that opens offline: the map, each document with its evidence, and the tables. " +
        "Runs with the same settings are pooled, and runs with different settings are compared.",
    )
    .argument("<run...>", "run folders, or files of records from `explain --json` (- for standard input)")
    .requiredOption("--out <file.html>", "the page to write")
    .option("--figures <dir>", "also write the map and the curves there as SVG")
    .option("--labels <a,b>", "a name for each run, as in `compare`", list)
    .option("--embed <id...>", "embed only the articles of these documents (default: as many as fit)")
    .option(
      "--embed-size <MB>",
      "the size limit for embedded articles, if --embed is not given (default: 30)",
      number,
    )
    .action(async (paths: string[], options: ReportOptions) => {
      const { writeReport } = await import("../page/html/report.js");
      const { files, runs, compared } = await writeReport(paths, options);
      for (const { name, documents, embedded, gaps } of runs) {
        if (gaps) warn(`${name} is incomplete: ${gaps}.`);
        if (embedded < documents && !options.embed) {
          note(
            `The page maps all ${documents} documents of ${name}, and holds the articles of ${embedded}. ` +
              "Choose which with --embed, or raise --embed-size.",
          );
        }
      }
      if (compared === 0) {
        warn(
          "The runs have no summary in common, so no token is compared. To explain the same summaries, use one run's folder as the input of the other run.",
        );
      }
      note(`Wrote ${files.join(", ")}`);
    });
}
