import type { Command } from "commander";
import type { SummaryRecord } from "../record/record.js";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { addDryRunFlags, printDryRun, type DryRunFlags, onThisMachine } from "./dry-run.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, print, terminalStyle } from "./output.js";
import { drain, printEach } from "./print-results.js";
import { withProgress } from "./progress.js";

export function explainCommand(program: Command): void {
  const command = program
    .command("explain")
    .description("explain the summaries of the documents in a file")
    .argument("<file...>", "text, JSON Lines, CSV, Parquet and more; - is standard input")
    .option("--json", "print each record as a line of JSON")
    .option("--out <file.html>", "also write an HTML page of the results (default method: direct-gradients)");
  addAnalysisFlags(addInputFlags(addDryRunFlags(command))).action(explain);
}

async function explain(
  files: string[],
  flags: DryRunFlags & { out?: string },
  command: Command,
): Promise<void> {
  const [{ open }, { checkInput }, { EvaluationTally }, { renderEvaluation }, { renderExplanation }] =
    await Promise.all([
      import("../runtime/scope.js"),
      import("../input/documents.js"),
      import("../evaluation/tables.js"),
      import("../render/terminal/evaluation.js"),
      import("../render/terminal/explanation.js"),
    ]);
  // On a page, every word should light the article.
  const options = await analysisOptionsOf(command, { unnamed: flags.out ? ["direct-gradients"] : undefined });
  await checkInput(files, inputOptionsOf(command));
  const page = flags.out === undefined ? undefined : await import("../page/html/report.js");
  const reportOptions = page?.checkedReportOptions({ out: flags.out! });
  if (page) await (await import("../files/paths.js")).refuseToOverwriteInputs(flags.out!, files);
  await using scope = await withProgress((onProgress) =>
    open({ ...onThisMachine(options, flags), onProgress }),
  );
  const documents = documentsOf(files, command);
  if (flags.dryRun) return await printDryRun(scope, documents, flags);

  const tally = new EvaluationTally();
  const style = terminalStyle();
  const records = printEach(
    (listeners) =>
      scope.explainAll(documents, { ...listeners, onCosts: (_, costs) => tally.addCosts(costs) }),
    (record) => (flags.json ? JSON.stringify(record) : `${renderExplanation(record, style)}\n`),
  );
  async function* tallied(): AsyncGenerator<SummaryRecord> {
    for await (const record of records) {
      tally.add(record);
      yield record;
    }
    const tables = tally.result();
    if (!flags.json && tables.methods.length > 0) await print(renderEvaluation(tables));
  }
  if (page) note(`Wrote ${(await page.writeReport(tallied(), reportOptions!)).files[0]}`);
  else await drain(tallied());
}
