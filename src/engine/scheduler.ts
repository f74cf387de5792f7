import { aborted, coded, SumscopeError } from "../errors.js";
import type { Cost } from "../record.js";
import type { Arrays, Operation, Request } from "./addon.js";
import { batchBytes, type Footprint, type Limits, planBatches } from "./batches.js";
import type { Runner } from "./engine.js";
import type { Meter } from "./meter.js";

export interface Size extends Footprint {
  flop: number;
  passes: number;
}

/** One kind of native work: how its inputs are sized, put into a request, and answered from the result. */
export interface Kind<O extends Operation, Input, Output> {
  operation: O;
  /** Inputs with the same key may share a batch. Without one, each runs alone. */
  key?: string;
  size(input: Input, limits: Limits): Size;
  request(inputs: Input[], limits: Limits): Request<O>;
  split(arrays: Arrays<O>, inputs: Input[]): Output[];
}

export interface Answer<Output> {
  output: Output;
  cost: Cost;
}

interface Task extends Size {
  kind: Kind<Operation, unknown, unknown>;
  input: unknown;
  meter: Meter;
  resolve(answer: Answer<unknown>): void;
  reject(error: SumscopeError): void;
}

/** What the device has done. */
export interface Usage extends Cost {
  /** By stage, the most working memory that a job used. */
  peakBytes: Map<string, number>;
  /** The most that one was expected to use. */
  plannedBytes: number;
  largestBatch: number;
}

const unused = (): Usage => ({
  seconds: 0,
  passes: 0,
  gflop: 0,
  peakBytes: new Map(),
  plannedBytes: 0,
  largestBatch: 0,
});

/** One job runs while the next waits in the addon, so the device never waits for JavaScript. */
const JOBS_IN_FLIGHT = 2;
const PROGRESS_INTERVAL_MS = 200;

/** Collects the work of all documents, and hands it to the device in full batches. */
export class Scheduler {
  #usage = unused();
  #waiting: Task[] = [];
  #planned: Task[][] = [];
  #running = 0;
  #waking = false;

  constructor(
    private readonly runner: Runner,
    readonly limits: Limits,
  ) {}

  submit<O extends Operation, Input, Output>(
    kind: Kind<O, Input, Output>,
    input: Input,
    meter: Meter,
  ): Promise<Answer<Output>> {
    return new Promise((resolve, reject) => {
      const size = kind.size(input, this.limits);
      meter.expect(size.flop);
      this.#waiting.push({ ...size, kind, input, meter, resolve, reject } as Task);
      this.#wake();
    });
  }

  /** What has run since the last call. */
  takeUsage(): Usage {
    const usage = this.#usage;
    this.#usage = unused();
    return usage;
  }

  /** Plans only after this turn of the event loop, so that all that is submitted in it can share batches. */
  #wake(): void {
    if (this.#waking) return;
    this.#waking = true;
    setImmediate(() => {
      this.#waking = false;
      while (this.#running < JOBS_IN_FLIGHT) {
        if (this.#planned.length === 0) this.#planned = this.#plan(this.#waiting.splice(0));
        const batch = this.#planned.shift();
        if (!batch) break;
        void this.#run(batch);
      }
    });
  }

  #plan(tasks: Task[]): Task[][] {
    const groups = new Map<unknown, Task[]>();
    for (const task of tasks) {
      const key = task.kind.key ?? task;
      if (!groups.get(key)?.push(task)) groups.set(key, [task]);
    }
    return [...groups.values()].flatMap((group) => planBatches(group, this.limits));
  }

  async #run(planned: Task[]): Promise<void> {
    for (const task of planned) if (task.meter.signal.aborted) task.reject(aborted(task.meter.signal));
    const batch = planned.filter((task) => !task.meter.signal.aborted);
    if (batch.length === 0) return;

    this.#running++;
    try {
      await this.#execute(batch);
    } catch (error) {
      const failure = coded(error, "ENGINE_FAILED", "The engine failed");
      if (failure.code === "OUT_OF_MEMORY") this.#retrySmaller(batch, failure);
      else for (const task of batch) task.reject(failure);
    } finally {
      this.#running--;
      this.#wake();
    }
  }

  async #execute(batch: Task[]): Promise<void> {
    const { kind } = batch[0];
    const inputs = batch.map((task) => task.input);
    const flop = batch.reduce((sum, task) => sum + task.flop, 0);
    const meters = [...new Set(batch.map((task) => task.meter))];
    const job = this.runner.submit(kind.operation, kind.request(inputs, this.limits));

    let shown = 0;
    const show = (fraction: number): void => {
      if (fraction === shown) return;
      for (const task of batch) task.meter.advance((fraction - shown) * task.flop);
      for (const meter of meters) meter.show();
      shown = fraction;
    };
    const watch = setInterval(() => {
      if (meters.every((meter) => meter.signal.aborted)) job.cancel();
      else show(Math.min(job.flop() / flop, 0.99));
    }, PROGRESS_INTERVAL_MS).unref();

    try {
      const { arrays, seconds, peakBytes } = await job.result;
      show(1);
      const usage = this.#usage;
      usage.seconds += seconds;
      usage.gflop += flop / 1e9;
      for (const { stage } of meters)
        usage.peakBytes.set(stage, Math.max(usage.peakBytes.get(stage) ?? 0, peakBytes));
      usage.plannedBytes = Math.max(usage.plannedBytes, batchBytes(batch));
      usage.largestBatch = Math.max(usage.largestBatch, batch.length);
      kind.split(arrays, inputs).forEach((output, i) => {
        const task = batch[i];
        usage.passes += task.passes;
        task.resolve({
          output,
          cost: { seconds: (seconds * task.flop) / flop, passes: task.passes, gflop: task.flop / 1e9 },
        });
      });
    } catch (error) {
      show(0);
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  /** Halves the memory limit, for good, and plans again under it. */
  #retrySmaller(batch: Task[], failure: SumscopeError): void {
    const bytes = batchBytes(batch);
    const halved = { ...this.limits, memory: Math.min(this.limits.memory, bytes / 2) };
    const [first] = batch;
    if (batch.length === 1 && first.kind.size(first.input, halved).bytes >= bytes) {
      const remedy = "Read less of the source (--max-source-tokens), or use a smaller --dtype.";
      return first.reject(
        new SumscopeError("OUT_OF_MEMORY", `Even one row does not fit in memory. ${remedy}`, {
          cause: failure,
        }),
      );
    }
    this.limits.memory = halved.memory;
    const again = [...batch, ...this.#planned.flat()];
    this.#planned = this.#plan(
      again.map((task) => ({ ...task, ...task.kind.size(task.input, this.limits) })),
    );
  }
}
