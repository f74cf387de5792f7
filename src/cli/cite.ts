import type { Command } from "commander";
import type { InputOptions } from "../input/documents.js";
import { addAnalysisFlags, analysisOptionsOf, warnOfUnusedFlags } from "./analysis-flags.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, terminalStyle } from "./output.js";
import { drain, printEach } from "./print-results.js";
import { withProgress } from "./progress.js";
import { share } from "./values.js";

/** The other flags of models and summaries are for a summarizer. */
const READ = ["judge", "tokenizer"];

type Flags = { json?: true; failBelow?: number } & InputOptions["toCite"];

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
    .option("--sources-field <name>", "the field with a list of sources (default: a usual name)")
    .option("--question <text>", "the question that every summary answers")
    .option("--question-field <name>", "the field with the question (default: a usual name)");
  addAnalysisFlags(addInputFlags(command), ["Models", "Summary", "Device"]).action(cite);
}

async function cite(
  files: string[],
  { json, failBelow, sourcesField, question, questionField }: Flags,
  command: Command,
): Promise<void> {
  const [{ open }, { checkInput }, { renderCitedSummary }] = await Promise.all([
    import("../runtime/scope.js"),
    import("../input/documents.js"),
    import("../render/terminal/cite.js"),
  ]);
  const options = await analysisOptionsOf(command);
  warnOfUnusedFlags(
    command,
    (flag) => ["Models:", "Summary:"].includes(flag.helpGroupHeading!) && !READ.includes(flag.name()),
    "cite reads with the judge alone",
  );
  const toCite = { sourcesField, question, questionField };
  await checkInput(files, { ...inputOptionsOf(command), toCite });
  await using scope = await withProgress((onProgress) => open({ ...options, citeOnly: true, onProgress }));

  let failing = 0;
  const results = printEach(
    (listeners) => scope.citeAll(documentsOf(files, command, { toCite }), { ...listeners, failBelow }),
    (result) => {
      if (failBelow !== undefined && !result.passed) failing++;
      // The status is set before the result is printed, in case the reader of the output leaves early.
      if (failing > 0) process.exitCode = 3;
      return json ? JSON.stringify(result) : `${renderCitedSummary(result, terminalStyle())}\n`;
    },
  );
  await drain(results);
  if (failing > 0)
    note(`Summaries with a support below ${failBelow}, an unreadable claim or nothing checked: ${failing}.`);
}
