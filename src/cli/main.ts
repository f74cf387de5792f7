#!/usr/bin/env node
// A command file only declares its flags when imported, and loads its work in its action: --help stays quick.
import { Command, CommanderError } from "commander";
import { messageOf, SumscopeError } from "../base/errors.js";
import { printable } from "../text/printable.js";
import { DESCRIPTION, VERSION } from "../base/version.js";
import { benchCommand } from "./bench.js";
import { bigramsCommand } from "./bigrams.js";
import { citeCommand } from "./cite.js";
import { compareCommand } from "./compare.js";
import { doctorCommand } from "./doctor.js";
import { explainCommand } from "./explain.js";
import { exportModelCommand } from "./export-model.js";
import { setupCommand } from "./setup.js";
import { exportCommand } from "./export.js";
import { figureCommand } from "./figure.js";
import { overlapCommand } from "./overlap.js";
import { reportCommand } from "./report.js";
import { reviewCommand } from "./review.js";
import { runCommand } from "./run.js";
import { serveCommand } from "./serve.js";
import { statsCommand } from "./stats.js";
import { whatIfCommand } from "./what-if.js";
import { traceCommand } from "./trace.js";
import { workerCommand } from "./worker.js";

const program = new Command("sumscope").description(DESCRIPTION).version(VERSION).exitOverride();
explainCommand(program);
citeCommand(program);
whatIfCommand(program);
serveCommand(program);
runCommand(program);
workerCommand(program);
statsCommand(program);
compareCommand(program);
reportCommand(program);
figureCommand(program);
reviewCommand(program);
exportCommand(program);
overlapCommand(program);
bigramsCommand(program);
traceCommand(program);
benchCommand(program);
exportModelCommand(program);
setupCommand(program);
doctorCommand(program);

// `sumscope ... | head` closes the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(error);
  process.exit();
});

// Nor does work end because nobody reads its progress any more.
process.stderr.on("error", () => {});

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  process.stderr.write(`error: ${messageOf(error).split("\n").map(printable).join("\n")}\n`);
  process.exitCode = error instanceof SumscopeError && error.code === "INVALID_OPTION" ? 2 : 1;
}

await program.parseAsync().catch(fail);
