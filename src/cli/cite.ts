import type { Command } from "commander";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { reportFailure } from "./dry-run.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, print, terminalStyle, warn } from "./output.js";
import { showProgress, withProgress } from "./progress.js";
import { share } from "./values.js";

/** The other flags of models and summaries are for a summarizer. */
const READ = ["judge", "tokenizer"];

export function citeCommand(program: Command): void {
  const command = program
    .command("cite")
    .description("find the evidence for each sentence of a summary, and the words to check")
    .argument("<file...>", "text, JSON Lines, CSV, Parquet and more; - is standard input")
    .option("--json", "print one line for each document")
    .option(
      "--fail-below <support>",
      "exit with 3 if a claim has less support, such as 0.5, or goes unchecked",
      share,
    )
    .option("--sources-field <name>", "the field with a list of sources (default: a usual name)");
  addAnalysisFlags(addInputFlags(command), ["Models", "Summary", "Device"]).action(cite);
}

async function cite(
  files: string[],
  { json, failBelow }: { json?: true; failBelow?: number },
  command: Command,
): Promise<void> {
  const [{ open }, { checkInput }, { renderCitedSummary }, { passes }] = await Promise.all([
    import("../runtime/scope.js"),
    import("../input/documents.js"),
    import("../render/terminal/cite.js"),
    import("../check/finding.js"),
  ]);
  const options = await analysisOptionsOf(command);
  const idle = command.options.filter(
    (option) =>
      ["Models:", "Summary:"].includes(option.helpGroupHeading!) &&
      !READ.includes(option.name()) &&
      command.getOptionValue(option.attributeName()) !== undefined,
  );
  if (idle.length > 0)
    warn(`cite reads with the judge alone, and ignores ${idle.map(({ long }) => long).join(", ")}.`);
  await checkInput(files, inputOptionsOf(command));
  await using scope = await withProgress((onProgress) => open({ ...options, citeOnly: true, onProgress }));

  const progress = showProgress();
  const results = scope.citeAll(
    documentsOf(files, command, {
      toCite: { sourcesField: command.getOptionValue("sourcesField") as string },
    }),
    {
      onProgress: progress.update,
      onWarning: ({ message }) => warn(message),
      onError: reportFailure,
    },
  );
  let failing = 0;
  try {
    for await (const result of results) {
      progress.stop();
      if (failBelow !== undefined && !passes(result, failBelow)) failing++;
      if (failing > 0) process.exitCode = 3; // now, in case the reader of the output leaves early
      await print(json ? JSON.stringify(result) : `${renderCitedSummary(result, terminalStyle())}\n`);
    }
  } finally {
    progress.stop();
  }
  if (failing > 0)
    note(`Summaries with a support below ${failBelow}, an unreadable claim or nothing checked: ${failing}.`);
}
