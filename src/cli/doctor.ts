import type { Command } from "commander";
import { printable } from "../text/printable.js";
import { addAnalysisFlags, analysisOptionsOf } from "./analysis-flags.js";
import { print } from "./output.js";

export function doctorCommand(program: Command): void {
  const command = program.command("doctor").description("check the installation, and report any problems");

  addAnalysisFlags(command, ["Models", "Device"]).action(async () => {
    const { diagnose } = await import("../api/doctor.js");
    for (const { subject, ok, detail } of await diagnose(await analysisOptionsOf(command))) {
      await print(`${ok ? "ok   " : "WRONG"}  ${subject.padEnd(12)}  ${printable(detail)}`);
      if (!ok) process.exitCode = 1;
    }
  });
}
