import { messageOf, SumscopeError } from "../base/errors.js";
import type { Dtype } from "../record/record.js";
import type { Setup } from "../setup/cache.js";
import { allowedCores } from "../setup/allowance.js";
import { defaultDevice, hasGpu } from "../setup/gpu.js";
import { cudaLibraryOf, install, requireInstallable } from "../setup/install.js";
import type { Job, NativeEngine, Operation, JobResult, Requests } from "./addon.js";
import { load } from "./load.js";

export interface Device {
  /** Such as `cpu`, `cuda` or `cuda:1`. Several have commas between them. */
  name: string;
  dtype: Dtype;
  threads: number;
}

/** Whatever runs the addon's operations. Tests and dry runs have their own. */
export interface Runner {
  submit<O extends Operation>(operation: O, request: Requests[O]): Job<JobResult>;
}

function unusable(device: string, cause: string): SumscopeError {
  const remedy = "To run without a GPU, give --device cpu.";
  return new SumscopeError("DEVICE_UNAVAILABLE", `Cannot use ${device}: ${cause}\n${remedy}`);
}

const isCuda = (name: string): boolean => name.startsWith("cuda");

/** The device's name, once all is checked that can be without a download. */
export async function usableDevice(given?: string): Promise<string> {
  const name = given ?? (await defaultDevice()).name;
  if (isCuda(name) && !hasGpu()) throw unusable(name, "no NVIDIA GPU is visible to this process.");
  await requireInstallable(isCuda(name));
  return name;
}

/** One device, and the thread that drives it. */
export class Engine implements Runner {
  /** Which kernels for packed attention have failed their check on this GPU, if any has, and why. */
  plainAttention?: string;
  readonly #checkedWidths = new Set<number>();
  /** How many devices of this kind the process can see. */
  #siblings = 1;
  #closing?: Promise<void>;

  private constructor(
    private readonly native: NativeEngine,
    readonly device: Device,
    readonly torchVersion: string,
  ) {}

  /** An engine for each device of a list such as `cuda:0,cuda:1`, or of `cuda:all`. */
  static async startAll(wanted: Partial<Device>, setup: Setup = {}): Promise<Engine[]> {
    const names = (await usableDevice(wanted.name)).split(",");
    const engines: Engine[] = [];
    try {
      if (names[0].endsWith(":all")) {
        const numbered = (index: number): string => names[0].replace("all", String(index));
        engines.push(await Engine.start({ ...wanted, name: numbered(0) }, setup));
        names.splice(0, 1, ...Array.from({ length: engines[0].#siblings }, (_, index) => numbered(index)));
      }
      for (const name of names.slice(engines.length))
        engines.push(await Engine.start({ ...wanted, name }, setup));
      return engines;
    } catch (error) {
      await Promise.all(engines.map((engine) => engine.close()));
      throw error;
    }
  }

  static async start(wanted: Partial<Device>, setup: Setup = {}): Promise<Engine> {
    const name = await usableDevice(wanted.name);
    const cuda = isCuda(name);
    const { addon, libtorch } = await load(await install(cuda, setup));
    // CUDA can only be turned on before libtorch's first use, so do it even if this engine will not need it.
    const cudaLibrary = (hasGpu() && cudaLibraryOf(libtorch)) || "";
    if (cuda && !cudaLibrary)
      throw unusable(name, `the libtorch in ${libtorch} has no CUDA. Run \`sumscope setup --cuda\`.`);

    const device = { name, dtype: wanted.dtype ?? (cuda ? "tf32" : "fp32"), threads: wanted.threads ?? 0 };
    const engine = new Engine(addon.createEngine(), device, addon.torchVersion);
    try {
      [device.threads, engine.#siblings] = (
        await engine.submit("start", { ...device, cores: allowedCores(), cudaLibrary }).result
      ).values;
    } catch (error) {
      await engine.close();
      throw engine.isCpu ? error : unusable(name, messageOf(error));
    }
    return engine;
  }

  /** Has a GPU use the quickest kernel for packed attention that gives the right results for heads of this width. */
  async packAttention(headWidth: number): Promise<void> {
    // Neither kernel takes other widths.
    if (this.isCpu || headWidth % 8 !== 0 || headWidth > 256 || this.#checkedWidths.has(headWidth)) return;
    this.#checkedWidths.add(headWidth);
    for (const kernel of ["flash", "efficient"] as const) {
      if (kernel === "flash" && !this.device.dtype.endsWith("16")) continue;
      const { cause } = await this.native.packAttention({ kernel, headWidth }).result;
      if (!cause) return;
      const fault = `the ${kernel} kernel for heads of ${headWidth}: ${cause}`;
      this.plainAttention = this.plainAttention ? `${this.plainAttention}; ${fault}` : fault;
    }
  }

  get isCpu(): boolean {
    return this.device.name === "cpu";
  }

  submit<O extends Operation>(operation: O, request: Requests[O]): Job<JobResult> {
    if (this.#closing) throw new SumscopeError("CLOSED", "The engine is closed.");
    const job = (this.native[operation] as (request: Requests[O]) => ReturnType<NativeEngine[O]>)(request);
    const result = job.result.then(({ code, cause, ...outcome }) => {
      if (code) throw new SumscopeError(code, `The engine failed in "${operation}": ${cause}`);
      return outcome;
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
  const [size, times] = isCuda(engine.device.name) ? [8192, 20] : [1536, 2];
  let least = Infinity;
  for (let attempt = 0; attempt < 10; attempt++) {
    least = Math.min(least, (await engine.submit("multiply", { size, times }).result).seconds);
  }
  return (2 * size ** 3 * times) / least / 1e9;
}
