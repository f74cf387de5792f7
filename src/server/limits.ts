/** What one request may ask for. docs/service.md states these numbers. */
import type { IncomingMessage } from "node:http";
import type { AnalysisOptions, Observers, Progress } from "../analysis/options.js";
import { Scheduler } from "../engine/scheduler.js";
import { formatCount } from "../render/tables/table.js";
import { modelsOn } from "../runtime/dry-run/estimate.js";
import { DryRunner } from "../runtime/dry-run/runner.js";
import { Scope } from "../runtime/scope.js";
import { Refusal } from "./refusal.js";

export const LIMITS = {
  /** Room for a record with a few methods' scores. */
  bodyBytes: 8 * 2 ** 20,
  /** Splitting a text holds up the event loop, and with it every other request. */
  characters: 200_000,
  /** All go to the scheduler at once. A queue before it would put a short one behind a long one. */
  requests: 64,
  /** Each is some minutes of the device. */
  tflop: { cpu: 100, gpu: 10_000 },
  /** However small the model, each pass costs the event loop some time. So does the fit to each sample. */
  passes: 20_000,
  samples: 512,
  /** Of an exported table. */
  rows: 100_000,
};

/** Hono's own limit works only if its adapter may replace the global `Request`, which a library must not do. */
export async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  function requireSmall(bytes: number): void {
    if (bytes > LIMITS.bodyBytes)
      throw new Refusal("TOO_LARGE", `The body is above the limit of ${LIMITS.bodyBytes / 2 ** 20} MB.`);
  }
  requireSmall(Number(request.headers["content-length"]));
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    requireSmall((bytes += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function requireShort(texts: unknown): void {
  const size = (value: unknown): number =>
    typeof value === "string"
      ? value.length
      : Object.values(Object(value) as object).reduce((sum: number, part) => sum + size(part), 0);
  const characters = size(texts);
  if (characters <= LIMITS.characters) return;
  throw new Refusal(
    "TOO_LARGE",
    `The request has ${formatCount(characters)} characters of text, above the limit of ${formatCount(LIMITS.characters)}.`,
  );
}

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
  await work(new Scope(runtime, modelsOn(scheduler, runtime)), (progress) => {
    guard(progress);
    countPasses();
  });
  countPasses();
}
