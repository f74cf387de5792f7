import { fileURLToPath } from "node:url";
import { type Command, Option } from "commander";
import type { TwoStageOptions } from "../bench/two-stage.js";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { addInputFlags, documentsOf, inputOptionsOf } from "./input-flags.js";
import { note, print, warn } from "./output.js";
import { duration, withProgress } from "./progress.js";
import { addTableFlags, printTables, type TableFlags } from "./tables.js";
import { list } from "./values.js";

const EXAMPLE = fileURLToPath(new URL("../../examples/benchmark.txt", import.meta.url));

/** Room for the paper's batch of 100 sources of 500 tokens, which a CPU's default limit would cut. */
const TWO_STAGE_CPU_MEMORY = 4 * 2 ** 30;

export function benchCommand(program: Command): void {
  const bench = program.command("bench").description("measure the speed on this device");

  const stages = bench
    .command("stages", { isDefault: true })
    .description("measure each stage's time, passes, GFLOP/s and memory (the default)")
    .argument("[data...]", "documents (default: a bundled article of 350 tokens)")
    .option("--json", "print the result as JSON");
  addAnalysisFlags(addInputFlags(stages)).action(timeStages);

  const twoStage = bench
    .command("two-stage")
    .description(
      "time Occlusion against S+Occlusion, as in the paper's Table 7, or time other methods side by side",
    )
    .argument("<data...>", "documents")
    .option(
      "--method <a,b>",
      "the methods to time; a method that has an s+ form is timed in both forms (default: occlusion)",
      list,
    )
    .addOption(new Option("--only <protocol>", "run only this protocol").choices(["decision", "summary"]))
    .option("--extrapolate", "time one batch of plain occlusion, and extrapolate to the rest")
    .option("--out <file>", "save each measurement in this file, so that the same command resumes");
  addAnalysisFlags(addInputFlags(addTableFlags(twoStage)), [
    "Models",
    "Summary",
    "Analysis",
    "Device",
    "topSentences",
    "steps",
    "samples",
    "seed",
  ]).action(timeTwoStage);
}

async function timeStages(given: string[], { json }: { json?: boolean }, command: Command): Promise<void> {
  const data = given.length > 0 ? given : [EXAMPLE];
  const { open } = await import("../runtime/scope.js");
  const { checkInput } = await import("../input/documents.js");
  const { benchStages } = await import("../bench/stages.js");
  const { renderStages } = await import("../bench/tables.js");
  const options = await analysisOptionsOf(command);
  await checkInput(data, inputOptionsOf(command));

  const result = await withProgress(async (onProgress) => {
    await using scope = await open({ ...options, onProgress });
    return await benchStages(scope, documentsOf(data, command), { onProgress });
  });
  await print(json ? JSON.stringify(result) : renderStages(result));
}

async function timeTwoStage(
  data: string[],
  flags: TwoStageOptions & TableFlags,
  command: Command,
): Promise<void> {
  const { open } = await import("../runtime/scope.js");
  const { checkInput } = await import("../input/documents.js");
  const { benchTwoStage, methodsToCompare } = await import("../bench/two-stage.js");
  const { twoStageTables } = await import("../bench/tables.js");
  const { defaultDevice } = await import("../setup/gpu.js");
  const { method, only, extrapolate, out } = flags;
  methodsToCompare(flags);
  const options = await analysisOptionsOf(command.setOptionValue("method", undefined));
  if ((options.device ?? (await defaultDevice()).name) === "cpu") options.memory ??= TWO_STAGE_CPU_MEMORY;
  await checkInput(data, inputOptionsOf(command));

  const result = await withProgress(async (onProgress) => {
    await using scope = await open({ ...options, onProgress });
    return await benchTwoStage(scope, documentsOf(data, command), {
      method,
      only,
      extrapolate,
      out,
      onProgress,
      onWarning: ({ message }) => warn(message),
      onEstimate: (seconds) => note(`The measurements will take about ${duration(seconds)}.`),
    });
  });
  await printTables(result, twoStageTables(result), flags);
}
