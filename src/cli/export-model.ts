import type { Command } from "commander";
import { withProgress } from "./progress.js";

export function exportModelCommand(program: Command): void {
  program
    .command("export-model")
    .description("write a model as one TorchScript archive, with its tokenizer and settings")
    .argument("<model>", "a hub name or a checkpoint folder")
    .requiredOption("--out <file>", "the archive, such as model.pt")
    .option("--tokenizer <name|path>", "serves a folder that has no tokenizer")
    .option("--base <name|path>", "the base of an adapter (default: the one that it names)")
    .action(
      async (model: string, { out, ...options }: { out: string; tokenizer?: string; base?: string }) => {
        const { exportModel } = await import("../api/export-model.js");
        await withProgress((onProgress) => exportModel(model, out, { ...options, onProgress }));
      },
    );
}
