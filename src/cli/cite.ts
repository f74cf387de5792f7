import type { Command } from "commander";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { reportFailure } from "./dry-run.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, print, terminalStyle, warn } from "./output.js";
import { showProgress, withProgress } from "./progress.js";
import { share } from "./values.js";

export function citeCommand(program: Command): void {
  const command = program
    .command("cite")
    .description("find the evidence for each sentence of a summary, and the words to check")
    .argument("<file...>", "text, JSON Lines, CSV, Parquet and more; - is standard input")
    .option("--json", "print one line for each document")
    .option("--fail-below <support>", "exit with 3 if a sentence has less support, such as 0.5", share);
  addAnalysisFlags(addInputFlags(command), ["Models", "Summary", "Device"]).action(cite);
}

async function cite(
  files: string[],
  { json, failBelow = 0 }: { json?: true; failBelow?: number },
  command: Command,
): Promise<void> {
  const [{ open }, { checkInput }, { renderCitedSummary }] = await Promise.all([
    import("../analysis/scope.js"),
    import("../input/documents.js"),
    import("../report/terminal/cite.js"),
  ]);
  const options = await analysisOptionsOf(command);
  await checkInput(files, inputOptionsOf(command));
  await using scope = await withProgress((onProgress) => open({ ...options, citeOnly: true, onProgress }));

  const progress = showProgress();
  const results = scope.citeAll(documentsOf(files, command, { takeSummaries: true }), {
    onProgress: progress.update,
    onWarning: ({ message }) => warn(message),
    onError: reportFailure,
  });
  let below = 0;
  try {
    for await (const result of results) {
      progress.stop();
      below += result.sentences.filter(({ support }) => support < failBelow).length;
      if (below > 0) process.exitCode = 3; // now, in case the reader of the output leaves early
      await print(json ? JSON.stringify(result) : `${renderCitedSummary(result, terminalStyle())}\n`);
    }
  } finally {
    progress.stop();
  }
  if (below > 0) note(`Sentences with a support below ${failBelow}: ${below}.`);
}
