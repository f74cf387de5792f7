import { type Command, InvalidArgumentError } from "commander";
import type { OpenOptions } from "../analysis/options.js";
import type { Input } from "../analysis/prepare.js";
import { refuse } from "../base/errors.js";
import { formatCount } from "../render/tables/table.js";
import type { WorkEstimate } from "../runtime/dry-run/estimate.js";
import type { Scope } from "../runtime/scope.js";
import { print } from "./output.js";
import { reportFailure } from "./print-results.js";
import { duration, formatBytes, withProgress } from "./progress.js";
import { number } from "./values.js";

export interface DryRunFlags {
  dryRun?: boolean;
  tflops?: number;
  json?: boolean;
}

function positiveRate(text: string): number {
  if (number(text) > 0) return number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}

export function addDryRunFlags(command: Command): Command {
  return command
    .option("--dry-run", "estimate time, memory and disk from a sample")
    .option(
      "--tflops <n>",
      "with --dry-run: plan for a device that sustains this many TFLOP/s",
      positiveRate,
    );
}

/** A plan for another device needs none of its kind here, so the job's own options serve. */
export function onThisMachine(options: OpenOptions, { dryRun, tflops }: DryRunFlags): OpenOptions {
  if (tflops === undefined) return options;
  if (!dryRun) refuse("--tflops needs --dry-run.");
  return { ...options, device: "cpu" };
}

export async function printDryRun(
  scope: Scope,
  documents: AsyncIterable<Input>,
  { tflops, json }: DryRunFlags,
): Promise<void> {
  const estimate = await withProgress((onProgress) =>
    scope.estimate(documents, { tflops, onProgress, onError: reportFailure }),
  );
  if (json) return print(JSON.stringify(estimate));

  const { describeBf16 } = await import("../engine/bf16.js");
  const {
    documents: total,
    sampled,
    passes,
    gflop,
    seconds,
    weightBytes,
    workingBytes,
    diskBytes,
    bf16Gain,
  } = estimate;
  const { name, dtype, threads } = scope.device;
  const device = `${name} in ${dtype}${name === "cpu" ? `, with ${formatCount(threads, "thread")}` : ""}`;
  const lines = {
    documents: `${formatCount(total)}${sampled < total ? `, from a sample of ${sampled}` : ""}`,
    sources: sourceLengths(estimate),
    passes: `about ${formatRounded(passes)} (${formatRounded(gflop)} GFLOP)`,
    stages: stageShares(estimate),
    time: tflops
      ? `at least ${duration(seconds)} at ${tflops} TFLOP/s`
      : `about ${duration(seconds)} on ${device}`,
    memory: `${formatBytes(weightBytes)} of weights in ${dtype}, and about ${formatBytes(workingBytes)} for a pass`,
    disk: `about ${formatBytes(diskBytes)} for a run folder`,
    rate: tflops
      ? `${formatRounded(estimate.rate)} GFLOP/s, as given. A device sustains well below its data sheet's peak`
      : measured(estimate),
    summaries: summaries(estimate),
    bf16: bf16Gain && describeBf16(bf16Gain),
  };
  const shown = Object.entries(lines).flatMap(([label, text]) => (text ? label.padEnd(11) + text : []));
  await print(shown.join("\n"));
}

const formatRounded = (value: number): string => formatCount(Math.round(value));

function sourceLengths({ sources, sampled }: WorkEstimate): string | undefined {
  if (!sources) return undefined;
  const { shortest, median, longest, truncated } = sources;
  const range = shortest === longest ? "" : `${formatCount(shortest)} to `;
  const middle = shortest === longest ? "" : `, with a median of ${formatCount(median)}`;
  return `${range}${formatCount(longest, "token")}${middle}${truncated > 0 ? `; ${truncated} of ${sampled} cut` : ""}`;
}

function stageShares({ stages }: WorkEstimate): string | undefined {
  const shares = Object.entries(stages).map(([stage, share]) => `${stage} ${Math.round(100 * share)}%`);
  return shares.length > 0 ? `${shares.join(", ")} of the arithmetic` : undefined;
}

function measured({ rate, searchSeconds }: WorkEstimate): string {
  const searches = searchSeconds > 0 ? `. The searches' steps add ${duration(searchSeconds)}` : "";
  return `${formatRounded(rate)} GFLOP/s, measured in real passes just now${searches}`;
}

function summaries({ summaries }: WorkEstimate): string | undefined {
  if (!summaries) return undefined;
  const { tokens, written } = summaries;
  return `${formatRounded(tokens)} tokens, ${written > 0 ? `the mean of ${written} that the model wrote` : "a guess, since writing some would take too long"}`;
}
