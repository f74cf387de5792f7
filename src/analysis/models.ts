/** The models of one analysis, loaded on each device. */
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import type { Judge } from "../checkpoints/judge.js";
import { Engine } from "../engine/engine.js";
import { CPU_LIMITS, gpuLimits } from "../engine/limits.js";
import { Call, Meter } from "../engine/meter.js";
import { loadNetwork, Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import { Scorer } from "../engine/scorer.js";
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
  const limits = engine.isCpu ? CPU_LIMITS : gpuLimits(freeBytes);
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

/**
 * Many fine-tunes write a start token that nothing forces. It belongs to the opening, for supplied summaries too,
 * and only the weights can tell.
 */
export async function withLearntOpenings(
  checkpoints: Checkpoints,
  { models, scheduler }: Loaded,
): Promise<Checkpoints> {
  async function settle(checkpoint: Checkpoint, model: Model): Promise<Checkpoint> {
    const { bos, opening, search, tokenizer, shape } = checkpoint;
    if (bos === undefined || search.forcedFirst !== undefined) return checkpoint;
    const frame = { ...(await checkpoint.frame("", "")), opening };
    const scorer = new Scorer(model, frame, [bos], { temperature: 1, vocabulary: shape.vocabulary });
    const source = (await tokenizer.encode("The bridge closed on Monday.")).slice(0, shape.positions - 2);
    const meter = new Meter("opening", new Call(new AbortController().signal));
    const [logProbability] = await scorer.ask(source, scorer.queries(), meter);
    return Math.exp(logProbability) > 0.5 ? { ...checkpoint, opening: [...opening, bos] } : checkpoint;
  }

  const summarizer = await settle(checkpoints.summarizer, models.summarizer);
  const other = checkpoints.other && (await settle(checkpoints.other, models.other!));
  scheduler.takeUsage();
  return { ...checkpoints, summarizer, other };
}
