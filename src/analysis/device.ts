import { parametersOf } from "../checkpoints/tensors.js";
import type { Weight } from "../engine/addon.js";
import { Engine } from "../engine/engine.js";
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

  /** An engine has one dtype. So a judge that overflows in fp16 has an engine of its own there, in bf16. */
  #wider?: LoadedDevice;

  private constructor(
    readonly engine: Engine,
    readonly scheduler: Scheduler,
    private readonly options: ModelOptions,
    /** What a GPU has free beside the weights, if the limit on working memory is to follow that. */
    private freeBytes?: number,
  ) {}

  static async on(engine: Engine, options: ModelOptions): Promise<LoadedDevice> {
    const { batchSize, memory } = options;
    const [freeBytes] = (await engine.submit("freeBytes", {}).result).values;
    const limits = engine.isCpu ? cpuLimits(engine.device.threads) : gpuLimits(freeBytes);
    const scheduler = new Scheduler(engine, { ...limits, rows: batchSize, memory: memory ?? limits.memory });
    return new LoadedDevice(engine, scheduler, options, engine.isCpu || memory ? undefined : freeBytes);
  }

  get parts(): LoadedDevice[] {
    return this.#wider ? [this, this.#wider] : [this];
  }

  /** Loads those of the checkpoints that it lacks. */
  async load(checkpoints: Checkpoints): Promise<void> {
    const { judge } = checkpoints;
    const roles = await mapRoles(checkpoints, (checkpoint) => this.#modelOf(checkpoint));
    const { device } = this.engine;
    if (judge?.overflowsFp16 && device.dtype === "fp16")
      this.#wider ??= await LoadedDevice.on(await Engine.start({ ...device, dtype: "bf16" }), this.options);
    this.models = { ...roles, judge: judge && (await (this.#wider ?? this).#modelOf(judge)) };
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
