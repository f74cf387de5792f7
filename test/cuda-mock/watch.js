/** Opens models on the mock, and finds what a real card would hold against some work. */
import { truncateSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { readMetadata } from "../../dist/checkpoints/checkpoint.js";
import { open } from "../../dist/index.js";
import { copyOf, editJson, headerOf } from "../support/checkpoints.js";

/** The numbers of cuda.c. */
export const mock = createRequire(import.meta.url)(process.env.LD_PRELOAD);

/** A tiny checkpoint with a real one's sizes. Its weights are a hole in a file, since nothing is computed. */
export async function enlarged(t, folder, sizes) {
  const copy = copyOf(t, folder);
  editJson(join(copy, "config.json"), (config) => Object.assign(config, sizes));
  const { tensors } = await readMetadata(copy, undefined, {});
  const { header, length } = headerOf(Object.fromEntries(tensors.map((tensor) => [tensor.name, tensor])));
  writeFileSync(join(copy, "model.safetensors"), header);
  truncateSync(join(copy, "model.safetensors"), length);
  return copy;
}

/** On the second card, so that any use of the first shows. */
export async function openOnMock(t, model, options) {
  const scope = await open({ model, lm: model, device: "cuda:1", threads: 1, ...options });
  t.teardown(() => scope.close());
  return scope;
}

/** By how much each of the mock's numbers rose during the work. */
export async function counted(work) {
  const before = { ...mock };
  await work();
  return Object.fromEntries(Object.entries(mock).map(([name, value]) => [name, value - before[name]]));
}

/** Below this, a pass's peak is mostly the allocator's rounding. */
const SMALL_BYTES = 32 * 2 ** 20;

/** Runs the work a job at a time. Gives its counts, each operation's highest peak as a share of its plan, and its faults. */
export async function watched(scope, work) {
  const [{ engine, scheduler }] = scope.runtime.devices;
  const ofPlan = {};
  function noteLastJob() {
    const { operations, peakBytes, plannedBytes } = scheduler.takeUsage();
    const share = Math.max(...peakBytes.values()) / Math.max(plannedBytes, SMALL_BYTES);
    for (const operation of operations.keys()) ofPlan[operation] = Math.max(ofPlan[operation] ?? 0, share);
  }
  scheduler.limits.jobs = 1;
  scheduler.takeUsage();
  const { submit } = engine;
  engine.submit = (...job) => (noteLastJob(), submit.apply(engine, job));
  const counts = await counted(work).finally(() => (engine.submit = submit));
  noteLastJob();

  const faults = [
    counts.refused > 0 && "a refused launch",
    counts.compiled > 0 && "a kernel compiled at run time",
    (counts.hiddenWaits > 0 || counts.eventWaits > counts.downloads) && "a hidden wait",
    mock.contexts !== 1 << Number(engine.device.name.at(-1)) && "a context on the wrong card",
    ...Object.entries(ofPlan).map(
      ([name, share]) => share > 1.1 && `${name} at ${share.toFixed(2)} of its plan`,
    ),
  ];
  return { counts, ofPlan, faults: faults.filter(Boolean) };
}
