import { messageOf, SumscopeError } from "../errors.js";
import type { Dtype } from "../record.js";
import type { Setup } from "../setup/cache.js";
import { hasGpu } from "../setup/libtorch.js";
import type { Job, NativeEngine, Operation, Outcome, Request } from "./addon.js";
import { cudaLibraryOf, install, load, requireInstallable } from "./load.js";

export interface Device {
  /** `cpu`, `cuda` or `cuda:N` */
  name: string;
  dtype: Dtype;
  threads: number;
}

/** Whatever runs the addon's operations. Tests and dry runs have their own. */
export interface Runner {
  submit<O extends Operation>(operation: O, request: Request<O>): Job<Outcome<O>>;
}

function unusable(device: string, cause: string): SumscopeError {
  const remedy = "To run without a GPU, give --device cpu.";
  return new SumscopeError("DEVICE_UNAVAILABLE", `Cannot use ${device}: ${cause}\n${remedy}`);
}

/** The device's name, once all is checked that can be without a download. */
export async function usableDevice(name = hasGpu() ? "cuda" : "cpu"): Promise<string> {
  if (name !== "cpu" && !hasGpu()) throw unusable(name, "no NVIDIA GPU is visible to this process.");
  await requireInstallable(name !== "cpu");
  return name;
}

/** One device, and the thread that drives it. */
export class Engine implements Runner {
  #closing?: Promise<void>;

  private constructor(
    private readonly native: NativeEngine,
    readonly device: Device,
    readonly torchVersion: string,
  ) {}

  static async start(wanted: Partial<Device>, setup: Setup = {}): Promise<Engine> {
    const name = await usableDevice(wanted.name);
    const cuda = name !== "cpu";
    const { addon, libtorch } = await load(await install(cuda, setup));
    // CUDA can only be turned on before libtorch's first use, so do it even if this engine will not need it.
    const cudaLibrary = (hasGpu() && cudaLibraryOf(libtorch)) || "";
    if (cuda && !cudaLibrary)
      throw unusable(name, `the libtorch in ${libtorch} has no CUDA. Run \`sumscope setup --cuda\`.`);

    const device = { name, dtype: wanted.dtype ?? (cuda ? "tf32" : "fp32"), threads: wanted.threads ?? 0 };
    const engine = new Engine(addon.createEngine(), device, addon.torchVersion);
    try {
      device.threads = (await engine.submit("start", { ...device, cudaLibrary }).result).arrays.threads[0];
      return engine;
    } catch (error) {
      await engine.close();
      throw cuda ? unusable(name, messageOf(error)) : error;
    }
  }

  submit<O extends Operation>(operation: O, request: Request<O>): Job<Outcome<O>> {
    if (this.#closing) throw new SumscopeError("CLOSED", "The engine is closed.");
    const job = (this.native[operation] as (request: Request<O>) => ReturnType<NativeEngine[O]>)(request);
    const result = job.result.then(({ code, cause, ...outcome }) => {
      if (code) throw new SumscopeError(code, `The engine failed in "${operation}": ${cause}`);
      return outcome as Outcome<O>;
    });
    return { ...job, result };
  }

  /** Waits for the jobs already submitted, then frees the models and the thread. */
  close(): Promise<void> {
    return (this.#closing ??= this.submit("unload", {}).result.then(() => this.native.stop()));
  }
}

/** The device's rate at large matrix products, in GFLOP/s: the best of a few tries. */
export async function measureRate(engine: Engine): Promise<number> {
  const size = engine.device.name === "cpu" ? 1536 : 8192;
  const times = engine.device.name === "cpu" ? 2 : 20;
  let least = Infinity;
  for (let attempt = 0; attempt < 10; attempt++) {
    least = Math.min(least, (await engine.submit("multiply", { size, times }).result).seconds);
  }
  return (2 * size ** 3 * times) / least / 1e9;
}
