import type { Command } from "commander";
import type { OpenOptions, Warning } from "../analysis/options.js";
import { refuse } from "../base/errors.js";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { addDryRunFlags, printDryRun, type DryRunFlags, onThisMachine } from "./dry-run.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { interruptibly } from "./interrupt.js";
import { note, warn } from "./output.js";
import { showCounts, showProgress, withProgress } from "./progress.js";
import { positiveInteger } from "./values.js";

interface Flags extends DryRunFlags {
  out?: string;
  queue?: string;
  lookAhead?: number;
}

/** More would bury the progress bar. The folder lists them all. */
const FAILURES_SHOWN = 20;

export function runCommand(program: Command): void {
  const command = program
    .command("run")
    .summary("analyse a data set into a run folder")
    .description("Analyse a data set into a run folder. To resume a run, give the same command again.")
    .argument("<data...>", "files, folders, earlier runs, or - for standard input")
    .option("--out <folder>", "the run folder (required, except with --dry-run)")
    .option("--queue <url>", "hand the documents to workers, through Redis or Valkey")
    .option(
      "--look-ahead <n>",
      "the maximum number of documents in the queue (default: 1024)",
      positiveInteger,
    )
    .option("--json", "with --dry-run: print the estimate as JSON");
  addAnalysisFlags(addInputFlags(addDryRunFlags(command))).action(async (data: string[], flags: Flags) => {
    const options = onThisMachine(await analysisOptionsOf(command, { inherits: true }), flags);
    if (flags.dryRun) return estimate(data, flags, options, command);
    const { out, json } = flags;
    if (json) refuse("--json needs --dry-run. A run's records are JSON already, in its folder.");
    if (out === undefined) refuse("Give --out, the run folder.");
    await interruptibly(
      `Stopping. What is finished is kept in ${out}. To resume, run the same command again.`,
      (signal) => runAndTell(data, { ...flags, out }, { ...options, ...inputOptionsOf(command), signal }),
    );
  });
}

async function runAndTell(
  data: string[],
  { out, queue, lookAhead }: Flags & { out: string },
  options: OpenOptions,
): Promise<void> {
  const { run } = await import("../run/run.js");
  const { describePlace } = await import("../files/place.js");
  const setUp = showProgress();
  const bar = showCounts();
  const warnings = new Map<Warning["code"], number>();
  let [earlier, failures] = [-1, 0];

  const { total, done, failed } = await run(data, {
    ...options,
    out,
    queue,
    lookAhead,
    onProgress(progress) {
      if (earlier < 0) setUp.update(progress);
      else bar.updateStage(progress);
    },
    onCounts(counts) {
      if (earlier < 0) {
        setUp.stop();
        earlier = counts.done;
      }
      bar.update(counts);
    },
    onFailure(failure) {
      if (failures++ >= FAILURES_SHOWN) return;
      const id = failure.id === undefined ? "" : ` ("${failure.id.slice(0, 100)}")`;
      note(`set aside: ${describePlace(failure)}${id}: ${failure.reason}`);
    },
    onWarning({ code, message }) {
      if (!warnings.has(code)) warn(message);
      warnings.set(code, (warnings.get(code) ?? 0) + 1);
    },
  }).finally(() => {
    setUp.stop();
    bar.stop();
  });

  for (const [code, count] of warnings) if (count > 1) warn(`${WARNED[code]}: ${count} times in all.`);
  note(`${done} of ${total} documents are in ${out}${earlier > 0 ? ` (${earlier} from earlier)` : ""}.`);
  if (failed > 0) {
    note(
      `${failed} set aside: see ${out}/failures*.jsonl. Fix those documents in the input files and run the same command again.`,
    );
    process.exitCode = 1;
  }
}

/** Those that can come more than once. */
const WARNED: Partial<Record<Warning["code"], string>> = {
  TRUNCATED: "The source was cut",
  LENGTH_LIMIT: "The summary ran into the length limit",
  NO_DECISIONS: "No decision was selected",
  UNCONVERGED: "Integrated gradients did not converge",
  BEYOND_WINDOW: "Part of the source did not fit in the model's context window",
  FOIL_CUT: "Only the start of the foil was compared",
  SUMMARY_KEPT: "A summary was kept from other settings",
  UNSHARED_TOKEN: "The summary has a token that not all the models share",
  UNKNOWN_TOKENS: "The model could not read part of the text",
  OVER_MEMORY: "A pass took more than --memory",
};

async function estimate(data: string[], flags: Flags, options: OpenOptions, command: Command): Promise<void> {
  const { Runtime } = await import("../runtime/runtime.js");
  const { Scope } = await import("../runtime/scope.js");
  const { inheritOptions, copiedFrom, pinsOf } = await import("../run/earlier.js");
  const { earlierRecord } = await import("../input/documents.js");
  const { peek } = await import("../studies/records.js");
  const { first, all } = await peek(documentsOf(data, command));
  const earlier = first && earlierRecord(first);
  await using runtime = await withProgress(async (onProgress) =>
    Runtime.open(await inheritOptions(earlier, { ...options, onProgress }, inputOptionsOf(command).onNote), {
      pins: pinsOf(earlier),
      copied: copiedFrom(earlier, options),
    }),
  );
  await printDryRun(new Scope(runtime), all, flags);
}
