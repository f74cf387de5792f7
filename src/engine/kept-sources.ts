/** Decides which sources stay on a device between the job that reads them and the job that needs them again. */
import type { Call } from "./call.js";
import type { Limits } from "./limits.js";

/** The share of the memory limit that short sources may hold together. */
const SHARE_OF_MEMORY = 0.25;

export interface KeptSource {
  /** Its number in the engine. */
  number: number;
  /** Frees it on the device. The end of its call does so too. */
  release(): void;
}

/**
 * Short sources share a part of the memory limit. One source at a time may be kept outside that limit, however
 * long it is.
 */
export class KeptSources {
  /** The bytes that short sources hold, and that batches must therefore leave free. */
  bytes = 0;
  #count = 0;
  /** Present while a source is kept outside the limit. It settles when that source is released. */
  #outside?: Promise<void>;

  constructor(
    private readonly limits: Limits,
    private readonly free: (number: number) => void,
  ) {}

  /** Gives nothing if there is no room, and the source is too short for its call to wait for room. */
  async reserve(bytes: number, tokens: number, { signal }: Call): Promise<KeptSource | undefined> {
    const fits = this.bytes + bytes <= SHARE_OF_MEMORY * this.limits.memory;
    while (!fits && this.#outside) {
      if (tokens < this.limits.longSource) return undefined;
      await this.#outside;
    }
    if (signal.aborted) return undefined;

    let giveBack: (() => void) | undefined;
    if (fits) {
      this.bytes += bytes;
      giveBack = () => (this.bytes -= bytes);
    } else {
      this.#outside = new Promise((resolve) => (giveBack = resolve));
    }
    const number = this.#count++;
    const release = (): void => {
      if (!giveBack) return;
      this.free(number);
      if (!fits) this.#outside = undefined;
      giveBack();
      giveBack = undefined;
    };
    signal.addEventListener("abort", release);
    return { number, release };
  }
}
