import type { Command, Option } from "commander";
import type { InputOptions } from "../input/documents.js";
import { addAnalysisFlags, analysisOptionsOf, hideFlags, warnOfUnusedFlags } from "./analysis-flags.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, terminalStyle } from "./output.js";
import { drain, printEach } from "./print-results.js";
import { withProgress } from "./progress.js";
import { share } from "./values.js";

/** All the other flags of models and summaries configure a summarizer, which `cite` does not load. */
const isUnused = (flag: Option): boolean =>
  ["Models:", "Summary:"].includes(flag.helpGroupHeading!) && !["judge", "tokenizer"].includes(flag.name());

type Flags = { json?: true; failBelow?: number } & InputOptions["toCite"];

export function citeCommand(program: Command): void {
  const command = program
    .command("cite")
    .description("check a summary or an answer against its source, and cite the evidence for each claim")
    .argument("<file...>", "text, JSON Lines, CSV, Parquet and more; - is standard input")
    .option("--json", "print one line of JSON for each document")
    .option(
      "--fail-below <support>",
      "exit with 3 if a claim's support is below this number, such as 0.5, if a claim cannot be checked, or if a summary makes no claim",
      share,
    )
    .option(
      "--sources-field <name>",
      "the field with a list of sources (default: a common name, such as sources)",
    )
    .option("--question <text>", "the question that every summary answers")
    .option(
      "--question-field <name>",
      "the field with the question (default: question, query or user_input)",
    );
  addAnalysisFlags(addInputFlags(command, "check"), ["Models", "Summary", "Device"]);
  hideFlags(command, isUnused).action(cite);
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
  warnOfUnusedFlags(command, isUnused, "cite reads with the judge alone");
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
