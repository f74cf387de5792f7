import type { Command } from "commander";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { withProgress } from "./progress.js";

export function exportModelCommand(program: Command): void {
  const command = program
    .command("export-model")
    .description("write a model as one TorchScript archive, with its tokenizer and settings")
    .argument("<model>", "a hub name or a checkpoint folder")
    .requiredOption("--out <file>", "the archive, such as model.pt");
  addAnalysisFlags(command, ["tokenizer", "base"]).action(async (model: string, { out }: { out: string }) => {
    const { exportModel } = await import("../api/export-model.js");
    const options = await analysisOptionsOf(command);
    await withProgress((onProgress) => exportModel(model, out, { ...options, onProgress }));
  });
}
