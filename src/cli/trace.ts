import type { Command } from "commander";
import { addCorpusFlags, corporaOf, type CorpusFlags, withCounter } from "./corpus-flags.js";
import { print } from "./output.js";
import { openRuns, warnOfGaps } from "./runs.js";

export function traceCommand(program: Command): void {
  const command = program
    .command("trace")
    .description("search a corpus for the phrases that end in a run's PT and FT decisions")
    .argument("<run...>", "run folders, files of records, or - for standard input");
  addCorpusFlags(command).action(async (paths: string[], flags: CorpusFlags) => {
    const { trace } = await import("../studies/corpus/trace.js");
    const { renderTrace } = await import("../render/terminal/trace.js");
    const corpora = await corporaOf(flags, "text", paths);
    const set = await openRuns(paths);
    const result = await withCounter((options) => trace(set.records(), corpora, options));
    await warnOfGaps(set);
    await print(flags.json ? JSON.stringify(result) : renderTrace(result, set.settings));
  });
}
