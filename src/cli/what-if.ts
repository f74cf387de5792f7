import { type Command, type Option, InvalidArgumentError } from "commander";
import type { Change } from "../analysis/change.js";
import { addAnalysisFlags, analysisOptionsOf, hideFlags, warnOfUnusedFlags } from "./analysis-flags.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { terminalStyle } from "./output.js";
import { drain, printEach } from "./print-results.js";
import { withProgress } from "./progress.js";
import { list, positiveInteger } from "./values.js";

function replacements(text: string, earlier: Change["replace"] = []): Change["replace"] {
  const at = text.search(/(?<!\\)=/);
  if (at < 1) throw new InvalidArgumentError("Expected OLD=NEW, such as Monday=Friday.");
  const [from, to] = [text.slice(0, at), text.slice(at + 1)].map((side) => side.replaceAll("\\=", "="));
  return [...earlier, { from, to }];
}

function sentences(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...list(text).map(positiveInteger)];
}

const isUnused = (flag: Option): boolean => ["lm", "other", "judge", "keep-field"].includes(flag.name());

export function whatIfCommand(program: Command): void {
  const command = program
    .command("what-if")
    .description("change the source, and see which words of the summary move")
    .argument("<file...>", "text, JSON Lines, CSV, Parquet and more; - is standard input")
    .option(
      "--replace <old=new>",
      "replace every occurrence of old with new; write \\= for a literal =",
      replacements,
    )
    .option("--without <sentence>", "drop this sentence, counting from 1", sentences)
    .option("--regenerate", "also write a summary of the changed source, and show the difference")
    .option("--json", "print one line of JSON for each document");
  addAnalysisFlags(addInputFlags(command), ["Models", "Summary", "verbatim", "decoderStart", "Device"]);
  hideFlags(command, isUnused).action(runWhatIf);
}

async function runWhatIf(
  files: string[],
  { replace, without, regenerate, json }: Change & { json?: true },
  command: Command,
): Promise<void> {
  const [{ checkedChange }, { Runtime }, { Scope }, { checkInput }, { renderWhatIf }] = await Promise.all([
    import("../analysis/change.js"),
    import("../runtime/runtime.js"),
    import("../runtime/scope.js"),
    import("../input/documents.js"),
    import("../render/terminal/what-if.js"),
  ]);
  const change = checkedChange({ replace, without, regenerate });
  const options = await analysisOptionsOf(command);
  warnOfUnusedFlags(command, isUnused, "what-if runs only the summarizer and stores no record");
  await checkInput(files, inputOptionsOf(command));
  // Only the summarizer is asked anything, so no other model is loaded.
  await using scope = new Scope(
    await withProgress((onProgress) => Runtime.open({ ...options, onProgress }, {}, ["summarizer"])),
  );

  const results = printEach(
    (listeners) => scope.whatIfAll(documentsOf(files, command), { ...change, ...listeners }),
    (result) => (json ? JSON.stringify(result) : `${renderWhatIf(result, terminalStyle())}\n`),
  );
  await drain(results);
}
