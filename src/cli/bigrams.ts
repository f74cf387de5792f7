import type { Command } from "commander";
import { addCorpusFlags, corporaOf, type CorpusFlags, withCounter } from "./corpus-flags.js";
import { print } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";

export function bigramsCommand(program: Command): void {
  const command = program
    .command("bigrams")
    .description("count the bigrams of a run's FT decisions in training summaries")
    .argument("<run...>", "run folders, files of records, or - for standard input")
    .option("--tokenizer <name|path>", "the run's tokenizer, if it has moved");
  addCorpusFlags(command).action(async (paths: string[], flags: CorpusFlags & { tokenizer?: string }) => {
    const { countBigrams } = await import("../studies/corpus/bigrams.js");
    const { bigramTable } = await import("../render/tables/bigrams.js");
    const { renderTables } = await import("../render/terminal/table.js");
    const corpora = await corporaOf(flags, "summary", paths);
    const set = await openRuns(paths);
    const { tokenizer } = flags;
    const result = await withCounter((options) =>
      countBigrams(set.records(), corpora, { ...options, tokenizer }),
    );
    await warnOfGaps(set);
    await print(flags.json ? JSON.stringify(result) : renderTables([bigramTable(result, set.settings)]));
  });
}
