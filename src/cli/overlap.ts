import type { Command } from "commander";
import type { NamedText } from "../studies/corpus/texts.js";
import { addCorpusFlags, corporaOf, type CorpusFlags, textsOf, withCounter } from "./corpus-flags.js";
import { print } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";

export function overlapCommand(program: Command): void {
  const command = program
    .command("overlap")
    .description("find the summaries that occur in a corpus, by their word 7-grams")
    .argument("<summaries>", "a data set, a text file with one summary a line, a run, or -")
    .option("--summary-field <name>", "the field with the summaries (default: a common name)");
  addCorpusFlags(command).action(async (path: string, flags: CorpusFlags & { summaryField?: string }) => {
    const { findOverlap } = await import("../studies/corpus/overlap.js");
    const { renderOverlap } = await import("../render/terminal/overlap.js");
    const corpora = await corporaOf(flags, "text", [path]);
    const result = await withCounter((options) =>
      findOverlap(summariesOf(path, flags.summaryField), corpora, options),
    );
    await print(flags.json ? JSON.stringify(result) : renderOverlap(result));
  });
}

async function* summariesOf(path: string, field?: string): AsyncGenerator<NamedText, void> {
  const { exists } = await import("../files/paths.js");
  const { manifestPath } = await import("../store/folder.js");
  if (!(await exists(manifestPath(path)))) {
    return yield* textsOf([path], { field, prefer: "summary" }, "--summary-field");
  }
  const set = await openRuns([path]);
  for await (const { id, summary } of set.records()) yield { id, text: summary.text };
  await warnOfGaps(set);
}
