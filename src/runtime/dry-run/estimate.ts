/** A dry run takes a sample through the real analysis and the real scheduler, with a runner that only counts the work. */
import pMap from "p-map";
import type { Observers } from "../../analysis/options.js";
import type { Plan } from "../../analysis/plan.js";
import { type Input } from "../../analysis/prepare.js";
import { distinct } from "../../analysis/roles.js";
import {
  toSumscopeError,
  concernsOneDocument,
  refuse,
  type SumscopeError,
  unlessAborted,
} from "../../base/errors.js";
import { parametersOf } from "../../checkpoints/tensors.js";
import { measureBf16Gain } from "../../engine/bf16.js";
import { elementBytes, Model } from "../../engine/model.js";
import { Scheduler } from "../../engine/scheduler.js";
import { isIterable } from "../../options/values.js";
import type { ModelLookup } from "../device.js";
import type { Runtime } from "../runtime.js";
import { Pilot } from "./pilot.js";
import { DryRunner } from "./runner.js";
import { type SampledDocument, drawSample } from "./sample.js";

export interface WorkEstimate {
  documents: number;
  /** How many of the documents were counted. The totals are scaled up from this sample. */
  sampled: number;
  passes: number;
  gflop: number;
  /** Each stage's share of that arithmetic. Work that two stages share counts for the first. */
  stages: Record<string, number>;
  /** The sample's sources, in the tokens that the model reads, and how many of them are cut. */
  sources?: { shortest: number; median: number; longest: number; truncated: number };
  seconds: number;
  /** The GFLOP/s of all the devices together that the time assumes. It is measured in real passes, unless `tflops` gave it. */
  rate: number;
  /** The part of the time that searches take beyond their arithmetic. */
  searchSeconds: number;
  /** Present if the model writes the summaries: their mean length, and how many were really written. If none was, it is a guess. */
  summaries?: { tokens: number; written: number };
  /** The largest pass's working memory, and the models' weights, in bytes. */
  workingBytes: number;
  weightBytes: number;
  /** The size of the run folder at its largest, with the records and its copy of the documents. */
  diskBytes: number;
  /** On a CPU with bf16 units, how many times as fast it multiplies matrices with them. */
  bf16Gain?: number;
}

export interface DryRunOptions extends Pick<Observers, "signal" | "onProgress"> {
  /** Plan for a device that sustains so many TFLOP/s, and not for this one. */
  tflops?: number;
  onError?: (error: SumscopeError, document: Input) => void;
}

/** If counting is slow, it stops after `seconds`, but not before it has counted `least` documents. */
const SAMPLE = { most: 64, least: 16, seconds: 3 };

export async function estimateWork(
  runtime: Runtime,
  plan: Plan,
  documents: Iterable<Input> | AsyncIterable<Input>,
  options: DryRunOptions,
): Promise<WorkEstimate> {
  const { tflops, signal, onProgress } = options;
  if (!isIterable(documents)) refuse("The documents must be an array or another iterable.");
  const { devices, device } = runtime;
  const { checkpoints } = plan;
  const drawing = drawSample(documents, SAMPLE.most, options).catch((error: unknown) => {
    throw toSumscopeError(error, "CALL_FAILED", "The documents' iterator threw");
  });
  // The input may stall for ever, so a cancellation does not wait for it.
  const { total, sample } = await (signal ? unlessAborted(drawing, signal) : drawing);

  onProgress?.({ stage: "timing the model", done: 0, total: 0 });
  const pilot = new Pilot(runtime, plan, sample, total, signal);
  const pace = await pilot.measurePace();
  const written = pace ? await pilot.writeSummaries(pace) : [];
  const bf16Gain = tflops ? undefined : await measureBf16Gain(devices[0].engine);

  const lengths = written.length > 0 ? written : [pace?.usualLength ?? 1];
  const tokens = lengths.reduce((sum, length) => sum + length) / lengths.length;
  const runner = new DryRunner(lengths);
  const { limits } = devices[0].scheduler;
  const scheduler = new Scheduler(runner, limits);
  const { sources, failed, bytes } = await countSample(runtime, plan, sample, scheduler, options);
  const counted = sources.length;
  const { passes, gflop, plannedBytes, stageGflop } = scheduler.takeUsage();

  const scale = counted > 0 ? (total - failed) / counted : 0;
  const rate = tflops ? 1000 * tflops : (pace?.rate ?? 0) * devices.length;
  const steps = scale * runner.searches * tokens;
  const searchSeconds = tflops || !pace ? 0 : (steps * pace.stepSeconds) / devices.length;
  // A GPU has more documents in flight than the sample holds.
  const crowding = Math.min(limits.documents, total) / Math.max(1, counted);
  const networks = [...distinct(checkpoints), checkpoints.judge];
  return {
    documents: total - failed,
    sampled: counted,
    passes: Math.round(scale * passes),
    gflop: scale * gflop,
    stages: Object.fromEntries([...stageGflop].map(([stage, own]) => [stage, own / gflop])),
    ...(counted > 0 && { sources: describeSources(sources) }),
    seconds: rate && (scale * gflop) / rate + searchSeconds,
    rate,
    searchSeconds,
    ...(runner.searches > 0 && { summaries: { tokens, written: written.length } }),
    workingBytes: Math.ceil(Math.max(plannedBytes, Math.min(limits.memory, crowding * plannedBytes))),
    weightBytes:
      parametersOf(networks.flatMap((network) => network?.tensors ?? [])) * elementBytes(device.dtype),
    diskBytes: Math.ceil(scale * bytes),
    ...(bf16Gain && { bf16Gain }),
  };
}

interface SourceLength {
  tokens: number;
  truncated: boolean;
}

function describeSources(sources: SourceLength[]): WorkEstimate["sources"] {
  const lengths = sources.map(({ tokens }) => tokens).sort((a, b) => a - b);
  return {
    shortest: lengths[0],
    median: lengths[Math.floor(lengths.length / 2)],
    longest: lengths.at(-1)!,
    truncated: sources.filter(({ truncated }) => truncated).length,
  };
}

/** Finds the loaded models, but sends their work to another scheduler. */
export function modelsOn(scheduler: Scheduler, runtime: Runtime): ModelLookup {
  const copies = new Map<Model, Model>();
  return (checkpoint) => {
    const real = runtime.devices[0].modelOf(checkpoint);
    const copy = copies.get(real) ?? new Model(real.shape, real.index, scheduler, runtime.device.dtype);
    copies.set(real, copy);
    return copy;
  };
}

/** Analyses the sample through this scheduler. */
async function countSample(
  runtime: Runtime,
  plan: Plan,
  sample: SampledDocument[],
  scheduler: Scheduler,
  { signal, onProgress, onError }: DryRunOptions,
): Promise<{ sources: SourceLength[]; failed: number; bytes: number }> {
  const modelOf = modelsOn(scheduler, runtime);
  const end = performance.now() + 1000 * SAMPLE.seconds;
  const found = { sources: [] as SourceLength[], failed: 0, bytes: 0 };

  async function add({ document, id }: SampledDocument, place: number): Promise<void> {
    if (place >= SAMPLE.least && performance.now() > end) return;
    try {
      const record = await runtime.explain(document, plan, { id, signal, modelOf, interactive: false });
      found.bytes += Buffer.byteLength(JSON.stringify([record, document]));
      found.sources.push({ tokens: record.source.tokens.length, truncated: record.source.truncated });
    } catch (error) {
      if (!onError || !concernsOneDocument(error)) throw error;
      found.failed++;
      onError(error, document);
    }
    onProgress?.({
      stage: "counting a sample",
      done: found.sources.length + found.failed,
      total: sample.length,
    });
  }
  await pMap(sample, add, { concurrency: scheduler.limits.documents });
  return found;
}
