import type { Command } from "commander";
import { withProgress } from "./progress.js";

export function exportModelCommand(program: Command): void {
  program
    .command("export-model")
    .description("write a model as one TorchScript archive, with its tokenizer and settings")
    .argument("<model>", "a hub name or a checkpoint folder")
    .requiredOption("--out <file>", "the archive, such as model.pt")
    .option("--tokenizer <name|path>", "serves a folder that has no tokenizer")
    .action(async (model: string, { out, tokenizer }: { out: string; tokenizer?: string }) => {
      const { exportModel } = await import("../provision/export-model.js");
      await withProgress((onProgress) => exportModel(model, out, { tokenizer, onProgress }));
    });
}
