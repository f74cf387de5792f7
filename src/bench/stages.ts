/** Where the time of an analysis goes. */
import { EXPLAIN_RULES, type ExplainOptions } from "../analysis/options.js";
import type { Input } from "../analysis/prepare.js";
import { type Device, measureRate } from "../engine/engine.js";
import { addCost } from "../engine/meter.js";
import type { Usage } from "../engine/usage.js";
import { validateOptions } from "../options/validate.js";
import type { Cost } from "../record/record.js";
import { modelGroupsFor } from "../runtime/checkpoints.js";
import { provenanceOf } from "../runtime/provenance.js";
import type { Scope } from "../runtime/scope.js";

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
  /** The share of that time in which a device had a job. */
  busy: number;
  /** How much of it JavaScript's main thread was at work. */
  mainThreadSeconds: number;
  /** For each operation: its batches, their mean rows, and the mean share that they took of their limits. */
  batches: { operation: string; batches: number; rows: number; fill: number }[];
  /** The process's peak resident memory, weights included. */
  peakProcessBytes: number;
}

export function describeBatches({ operations }: Usage): StagesResult["batches"] {
  return Array.from(operations, ([operation, { batches, rows, fill }]) => ({
    operation,
    batches,
    rows: rows / batches,
    fill: fill / batches,
  }));
}

/** Touches every weight and starts the threads, so that no measurement pays for it. Then measures the device. */
export async function warmUp(scope: Scope): Promise<Machine> {
  const { runtime } = scope;
  await runtime.load(modelGroupsFor({ cite: runtime.options.cite }));
  const plan = runtime.plan({ methods: ["lead"], evaluate: false, fusion: false });
  const document = { text: "The bridge closed on Monday.", summary: "It closed." };
  await Promise.all(runtime.devices.map(() => runtime.explain(document, plan)));
  const rate = await measureRate(scope.runtime.devices[0].engine);
  scope.runtime.takeUsage();
  return { ...scope.device, processor: (await provenanceOf(scope.runtime)).processor, rate };
}

export async function benchStages(
  scope: Scope,
  documents: Iterable<Input> | AsyncIterable<Input>,
  options: ExplainOptions = {},
): Promise<StagesResult> {
  validateOptions("benchStages", options, EXPLAIN_RULES);
  const machine = await warmUp(scope);
  const costs = new Map<string, Cost>();
  const onCosts: ExplainOptions["onCosts"] = (id, own) => {
    (options.onCosts ?? scope.runtime.options.onCosts)?.(id, own);
    for (const [stage, cost] of Object.entries(own)) {
      if (!costs.has(stage)) costs.set(stage, { seconds: 0, passes: 0, gflop: 0 });
      addCost(costs.get(stage)!, cost);
    }
  };

  const counts = { documents: 0, sourceTokens: 0, decisions: 0 };
  const [start, loop] = [performance.now(), performance.eventLoopUtilization()];
  for await (const record of scope.explainAll(documents, { ...options, onCosts })) {
    counts.documents++;
    counts.sourceTokens += record.source.tokens.length;
    counts.decisions += record.decisions.length;
  }
  const seconds = (performance.now() - start) / 1000;

  const usage = scope.runtime.takeUsage();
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
    busy: Math.min(1, usage.seconds / scope.runtime.devices.length / seconds),
    mainThreadSeconds: performance.eventLoopUtilization(loop).active / 1000,
    batches: describeBatches(usage),
    peakProcessBytes: process.resourceUsage().maxRSS * 1024,
  };
}
