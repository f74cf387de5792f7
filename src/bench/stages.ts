/** Where the time of an analysis goes. */
import { cpus } from "node:os";
import type { Input } from "../analysis/intake.js";
import type { ExplainOptions } from "../analysis/options.js";
import type { Scope } from "../analysis/scope.js";
import { type Device, measureRate } from "../engine/engine.js";
import type { Cost } from "../record.js";

export interface Machine extends Device {
  processor: string;
  /** At large matrix products, in GFLOP/s. */
  rate: number;
}

export interface StagesResult {
  machine: Machine;
  documents: number;
  sourceTokens: number;
  decisions: number;
  /** A stage is charged for the passes that it needs, even those that another has already run. */
  stages: (Cost & { stage: string; peakBytes: number })[];
  /** What really ran. */
  device: Cost;
  seconds: number;
  /** The process's peak resident memory, weights included. */
  peakProcessBytes: number;
}

/** Touches every weight and starts the threads, so that no measurement pays for it. Then measures the device. */
export async function warmUp(scope: Scope): Promise<Machine> {
  const plain = { methods: ["lead"], evaluate: false, fusion: false };
  await scope.explain({ text: "The bridge closed on Monday.", summary: "It closed." }, plain);
  const rate = await measureRate(scope.loaded.engine);
  scope.loaded.scheduler.takeUsage();
  return { ...scope.device, processor: cpus()[0]?.model.trim() ?? "unknown", rate };
}

export async function benchStages(
  scope: Scope,
  documents: Iterable<Input> | AsyncIterable<Input>,
  options: ExplainOptions = {},
): Promise<StagesResult> {
  const machine = await warmUp(scope);
  const costs = new Map<string, Cost>();
  const onCosts: ExplainOptions["onCosts"] = (_, own) => {
    for (const [stage, { seconds, passes, gflop }] of Object.entries(own)) {
      const sum = costs.get(stage) ?? { seconds: 0, passes: 0, gflop: 0 };
      costs.set(stage, {
        seconds: sum.seconds + seconds,
        passes: sum.passes + passes,
        gflop: sum.gflop + gflop,
      });
    }
  };

  const counts = { documents: 0, sourceTokens: 0, decisions: 0 };
  const start = performance.now();
  for await (const record of scope.explainAll(documents, { ...options, onCosts })) {
    counts.documents++;
    counts.sourceTokens += record.source.tokens.length;
    counts.decisions += record.decisions.length;
  }
  const seconds = (performance.now() - start) / 1000;

  const usage = scope.loaded.scheduler.takeUsage();
  return {
    machine,
    ...counts,
    stages: Array.from(costs, ([stage, cost]) => ({
      stage,
      ...cost,
      peakBytes: usage.peakBytes.get(stage) ?? 0,
    })),
    device: { seconds: usage.seconds, passes: usage.passes, gflop: usage.gflop },
    seconds,
    peakProcessBytes: process.resourceUsage().maxRSS * 1024,
  };
}
