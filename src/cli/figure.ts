import type { Command } from "commander";
import { refuse } from "../base/errors.js";
import type { FigureOptions } from "../render/figures/record.js";
import { note } from "./output.js";
import { openRuns } from "./runs.js";
import { number } from "./values.js";

export function figureCommand(program: Command): void {
  program
    .command("figure")
    .description("draw a summary coloured by mode, one word's heat map, or the matrix of words, as SVG")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .requiredOption("--out <file.svg>", "the figure to write")
    .option("--document <id>", "the document to draw (default: the first)")
    .option("--word <n>", "draw the heat map of this word of the summary, counting from 0", number)
    .option("--decision <n>", "draw the heat map of this token of the summary, counting from 0", number)
    .option("--matrix", "draw a matrix of the summary's words against the source's words")
    .option(
      "--method <name>",
      "the attribution method whose scores are drawn (default: the run's first method)",
    )
    .action(figure);
}

async function figure(
  paths: string[],
  { out, document, ...options }: FigureOptions & { out: string; document?: string },
): Promise<void> {
  if (!/\.svg$/i.test(out)) refuse(`Cannot draw to ${out}: end its name in .svg.`);
  const { drawFigure } = await import("../render/figures/record.js");
  const { saveText } = await import("../files/replace.js");
  for await (const record of (await openRuns(paths)).records()) {
    if (record.id !== (document ?? record.id)) continue;
    await saveText(out, drawFigure(record, options));
    return note(`Wrote ${out}.`);
  }
  refuse(document === undefined ? "The run has no records yet." : `No document has the id "${document}".`);
}
