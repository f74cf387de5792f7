import type { ModelOptions } from "../analysis/options.js";
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import type { Judge } from "../checkpoints/judge.js";
import { parametersOf } from "../checkpoints/tensors.js";
import type { Weight } from "../engine/addon.js";
import { Engine } from "../engine/engine.js";
import { cpuLimits, gpuLimits, gpuMemoryLimit } from "../engine/limits.js";
import { elementBytes, loadNetwork, Model } from "../engine/model.js";
import { Scheduler } from "../engine/scheduler.js";

/** Finds the model that runs a checkpoint. */
export type ModelLookup = (checkpoint: Checkpoint | Judge) => Model;

/** One device, with its scheduler and its own copy of the models. */
export class LoadedDevice {
  /** There is one controller for each call in progress. */
  readonly calls = new Set<AbortController>();
  /** The models are found by their weights, since one model may have two roles. */
  readonly #models = new Map<Weight[], Model>();

  /** An engine has one dtype. So where that is fp16, a judge that overflows in fp16 gets a second engine, in bf16. */
  #bf16Device?: LoadedDevice;

  private constructor(
    readonly engine: Engine,
    readonly scheduler: Scheduler,
    private readonly options: ModelOptions,
    /** The bytes that a GPU has free beside the weights. It is absent if the memory limit does not depend on them. */
    private freeBytes?: number,
  ) {}

  static async on(engine: Engine, options: ModelOptions): Promise<LoadedDevice> {
    const { batchSize, memory } = options;
    const [freeBytes] = (await engine.submit("freeBytes", {}).result).values;
    const limits = engine.isCpu ? cpuLimits(engine.device.threads) : gpuLimits(freeBytes);
    const scheduler = new Scheduler(engine, { ...limits, rows: batchSize, memory: memory ?? limits.memory });
    return new LoadedDevice(engine, scheduler, options, engine.isCpu || memory ? undefined : freeBytes);
  }

  /** This device, and its second engine if it has one. */
  get parts(): LoadedDevice[] {
    return this.#bf16Device ? [this, this.#bf16Device] : [this];
  }

  readonly modelOf: ModelLookup = ({ weights, identity }) => {
    const model = this.parts.map((part) => part.#models.get(weights)).find(Boolean);
    if (!model) throw new Error(`${identity.name} is not loaded`);
    return model;
  };

  /** Loads the checkpoint, unless it is loaded already. */
  async load(checkpoint: Checkpoint | Judge): Promise<void> {
    if (this.#models.has(checkpoint.weights)) return;
    const { engine, scheduler } = this;
    const { dtype } = engine.device;
    if (checkpoint.overflowsFp16 && dtype === "fp16") {
      this.#bf16Device ??= await LoadedDevice.on(
        await Engine.start({ ...engine.device, dtype: "bf16" }),
        this.options,
      );
      return this.#bf16Device.load(checkpoint);
    }
    const index = await loadNetwork(engine, checkpoint);
    this.#models.set(checkpoint.weights, new Model(checkpoint.shape, index, scheduler, dtype));
    if (this.freeBytes === undefined) return;
    this.freeBytes -= parametersOf(checkpoint.tensors) * elementBytes(dtype);
    scheduler.limits.memory = gpuMemoryLimit(this.freeBytes);
  }
}
