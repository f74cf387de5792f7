import type { Command } from "commander";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { interruptibly } from "./interrupt.js";
import { note, warn } from "./output.js";
import { showProgress } from "./progress.js";
import { positiveInteger } from "./values.js";

export function workerCommand(program: Command): void {
  const command = program
    .command("worker")
    .summary("analyse documents from a queue")
    .description(
      "Analyse the documents that `run --queue` offers, with that run's models and settings. " +
        "Name the models only if this machine keeps them elsewhere.",
    )
    .requiredOption("--queue <url>", "the Redis or Valkey server, such as redis://host:6379")
    .option("--idle <seconds>", "exit after this long with nothing to do (default: never)", positiveInteger);
  addAnalysisFlags(command, ["Models", "Device"]).action(async (flags: { queue: string; idle?: number }) => {
    const options = await analysisOptionsOf(command);
    const { work } = await import("../run/queue/worker.js");
    const setUp = showProgress();
    await interruptibly("Stopping. Unfinished documents go back to the queue.", (signal) =>
      work({
        ...options,
        queue: flags.queue,
        idle: flags.idle,
        signal,
        onProgress(progress) {
          if (progress.id === undefined) setUp.update(progress);
        },
        onNote(message) {
          setUp.stop();
          note(message);
        },
        onDocument: (id, problem) => (problem ? warn(`${id}: ${problem}`) : note(`done: ${id}`)),
      }).finally(() => setUp.stop()),
    );
  });
}
