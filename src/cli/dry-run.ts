import type { Input } from "../analysis/intake.js";
import type { Scope } from "../analysis/scope.js";
import { note, print } from "./output.js";
import { duration, size } from "./progress.js";

export async function dryRun(scope: Scope, documents: AsyncIterable<Input>, json = false): Promise<void> {
  const estimate = await scope.estimate(documents, { onError: reportFailure });
  if (json) return print(JSON.stringify(estimate));

  const { name, dtype } = scope.device;
  const whole = (value: number): string => Math.round(value).toLocaleString("en-US");
  await print(
    [
      `documents  ${whole(estimate.documents)}`,
      `passes     about ${whole(estimate.passes)} (${whole(estimate.gflop)} GFLOP)`,
      `time       about ${duration(estimate.seconds)} on ${name} in ${dtype}, measured at ${whole(estimate.rate)} GFLOP/s`,
      `memory     ${size(estimate.weightBytes)} of weights, and about ${size(estimate.workingBytes)} for a pass`,
      "No model ran: generated summaries are taken to be of typical length, and 70% of decisions to be CTX.",
    ].join("\n"),
  );
}

/** A document that cannot be analysed fails the command, but holds up no other. */
export function reportFailure(error: Error): void {
  note(`error: ${error.message}`);
  process.exitCode = 1;
}
