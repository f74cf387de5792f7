/** Refuses work that is above the limits, before the device has done any of it. */
import type { AnalysisOptions, Observers, Progress } from "../analysis/options.js";
import { Scheduler } from "../engine/scheduler.js";
import { formatCount } from "../render/tables/table.js";
import { modelsOn } from "../runtime/dry-run/estimate.js";
import { DryRunner } from "../runtime/dry-run/runner.js";
import { Scope } from "../runtime/scope.js";
import { LIMITS } from "./limits.js";
import { Refusal } from "./refusal.js";

function requireAtMost(most: number, amount: number, unit: string, more = ""): void {
  if (amount <= most) return;
  const asked = formatCount(amount > 10 ? Math.ceil(amount) : amount);
  const cause = `The request would take at least ${asked} ${unit}, above the limit of ${formatCount(most)}`;
  throw new Refusal(
    "TOO_LARGE",
    `${cause}. Ask for less, such as a cheaper method or fewer decisions${more}.`,
  );
}

/** A listener that throws, and so ends its call, once the stages that have begun pass the limit. */
export function tflopGuard(most: number): (progress: Progress) => void {
  const stages = new Map<string, number>();
  return ({ stage, total }) => {
    const gflop = [...stages.set(stage, total).values()].reduce((sum, one) => sum + one);
    requireAtMost(most, gflop / 1000, "TFLOP", ", or raise the server's --max-tflop");
  };
}

/** In tokens, for a summary that is still to be written. */
const USUAL_SUMMARY = 64;

/** Does the work as a dry run first, so that a refusal comes before the device has done any of it. */
export async function requireAffordable(
  { runtime }: Scope,
  { samples = 0, minLength = 0 }: AnalysisOptions,
  mostTflop: number,
  work: (scope: Scope, onProgress: Observers["onProgress"]) => Promise<unknown>,
): Promise<void> {
  requireAtMost(LIMITS.samples, samples, "samples");
  const runner = new DryRunner([Math.max(minLength, USUAL_SUMMARY)]);
  const scheduler = new Scheduler(runner, runtime.devices[0].scheduler.limits);
  const guard = tflopGuard(mostTflop);
  let passes = 0;
  const countPasses = (): void =>
    requireAtMost(LIMITS.passes, (passes += scheduler.takeUsage().passes), "passes");
  await work(new Scope(runtime, { modelOf: modelsOn(scheduler, runtime) }), (progress) => {
    guard(progress);
    countPasses();
  });
  countPasses();
}
