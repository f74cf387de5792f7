import { parametersOf } from "../checkpoints/tensors.js";
import type { Weight } from "../engine/addon.js";
import type { Engine } from "../engine/engine.js";
import { cpuLimits, gpuLimits, gpuMemoryLimit } from "../engine/limits.js";
import { elementBytes, loadNetwork, Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";
import { type Checkpoints, mapRoles, type Roles } from "./checkpoints.js";
import type { ModelOptions } from "./options.js";

export type Models = Roles<Model> & { judge?: Model };

/** One device, with its scheduler and its own copy of the models. */
export class LoadedDevice {
  models!: Models;
  /** One for each call in progress. */
  readonly calls = new Set<AbortController>();
  /** By their weights, since a model may have two roles. */
  readonly #loaded = new Map<Weight[], Model>();

  private constructor(
    readonly engine: Engine,
    readonly scheduler: Scheduler,
    /** What a GPU has free beside the weights, if the limit on working memory is to follow that. */
    private freeBytes?: number,
  ) {}

  static async on(engine: Engine, { batchSize, memory }: ModelOptions): Promise<LoadedDevice> {
    const [freeBytes] = (await engine.submit("freeBytes", {}).result).values;
    const limits = engine.isCpu ? cpuLimits(engine.device.threads) : gpuLimits(freeBytes);
    const scheduler = new Scheduler(engine, { ...limits, rows: batchSize, memory: memory ?? limits.memory });
    return new LoadedDevice(engine, scheduler, engine.isCpu || memory ? undefined : freeBytes);
  }

  /** Loads those of the checkpoints that it lacks. */
  async load(checkpoints: Checkpoints): Promise<void> {
    const { judge } = checkpoints;
    const roles = await mapRoles(checkpoints, (checkpoint) => this.#modelOf(checkpoint));
    this.models = { ...roles, judge: judge && (await this.#modelOf(judge)) };
  }

  async #modelOf(network: NonNullable<Checkpoints["summarizer" | "judge"]>): Promise<Model> {
    const { engine, scheduler } = this;
    const { dtype } = engine.device;
    if (!this.#loaded.has(network.weights)) {
      this.#loaded.set(
        network.weights,
        new Model(network.shape, await loadNetwork(engine, network), scheduler, dtype),
      );
      if (this.freeBytes !== undefined) {
        this.freeBytes -= parametersOf(network.tensors) * elementBytes(dtype);
        scheduler.limits.memory = gpuMemoryLimit(this.freeBytes);
      }
    }
    return this.#loaded.get(network.weights)!;
  }
}
