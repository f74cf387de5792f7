import type { Command } from "commander";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { print } from "./output.js";
import { withProgress } from "./progress.js";

export function setupCommand(program: Command): void {
  const command = program
    .command("setup")
    .description("fetch libtorch and the models and build the addon, so that the other commands work offline")
    .option("--cuda", "fetch the CUDA libraries even if this machine has no GPU")
    .option("--cite", "also fetch the judge model, which cite needs");

  addAnalysisFlags(command, ["Models"]).action(async ({ cuda }: { cuda?: boolean }) => {
    const { setup } = await import("../api/setup.js");
    const options = await analysisOptionsOf(command);
    const { libtorch, addon, models } = await withProgress((onProgress) =>
      setup({ ...options, cuda, onProgress }),
    );
    await print(`libtorch  ${libtorch}\naddon     ${addon}\nmodels    ${models.join(", ")}`);
  });
}
