/** The models of one analysis, loaded on each device. */
import type { Judge } from "../checkpoints/judge.js";
import { Engine } from "../engine/engine.js";
import { cpuLimits, gpuLimits } from "../engine/limits.js";
import { loadNetwork, Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import type { Setup } from "../setup/cache.js";
import { type Checkpoints, mapRoles, type Roles } from "./checkpoints.js";
import type { ModelOptions } from "./options.js";

export type Models = Roles<Model> & { judge?: Model };

/** One device with its own copy of the models. */
export interface Loaded {
  engine: Engine;
  scheduler: Scheduler;
  models: Models;
}

export async function loadModels(
  checkpoints: Checkpoints,
  options: ModelOptions,
  setup: Setup,
): Promise<Loaded[]> {
  const { device: name, dtype, threads } = options;
  const engines = await Engine.startAll({ name, dtype, threads }, setup);
  try {
    return await Promise.all(engines.map((engine) => loadOn(engine, checkpoints, options)));
  } catch (error) {
    await Promise.all(engines.map((engine) => engine.close()));
    throw error;
  }
}

async function loadOn(
  engine: Engine,
  checkpoints: Checkpoints,
  { batchSize, memory }: ModelOptions,
): Promise<Loaded> {
  const loaded = await mapRoles(checkpoints, async (checkpoint) => ({
    shape: checkpoint.shape,
    index: await loadNetwork(engine, checkpoint),
  }));
  const [freeBytes] = (await engine.submit("freeBytes", {}).result).values;
  const limits = engine.isCpu ? cpuLimits(engine.device.threads) : gpuLimits(freeBytes);
  const scheduler = new Scheduler(engine, { ...limits, rows: batchSize, memory: memory ?? limits.memory });
  const models = await mapRoles(
    loaded,
    ({ shape, index }) => new Model(shape, index, scheduler, engine.device.dtype),
  );
  return { engine, scheduler, models };
}

export async function loadJudge(judge: Judge, { engine, scheduler, models }: Loaded): Promise<void> {
  models.judge = new Model(judge.shape, await loadNetwork(engine, judge), scheduler, engine.device.dtype);
}
