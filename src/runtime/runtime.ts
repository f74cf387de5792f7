/** Owns the devices and the models. The library's `Scope`, runs, workers and benchmarks are thin faces on it. */
import { Call } from "../engine/call.js";
import { type Device, Engine, usableDevice } from "../engine/engine.js";
import { Usage } from "../engine/usage.js";
import { aborted, toSumscopeError, RowFailure, SumscopeError, unlessAborted } from "../base/errors.js";
import { onAbort } from "../base/signals.js";
import type { ModelIdentity, SummaryRecord } from "../record/record.js";
import { defaultDevice } from "../setup/gpu.js";
import { analyse } from "../analysis/analyse.js";
import {
  type Checkpoints,
  distinct,
  type Needs,
  needsOf,
  readCheckpoints,
  setupOf,
} from "../analysis/checkpoints.js";
import { LoadedDevice } from "../analysis/device.js";
import { type Input, prepareDocument } from "../analysis/intake.js";
import { detectDecoderStartTokens } from "../analysis/openings.js";
import {
  type AnalysisOptions,
  type Observers,
  type OpenOptions,
  resolveOptions,
  type Warning,
} from "../analysis/options.js";
import { type Copied, type Plan, planOf } from "../analysis/plan.js";
import { Context, type JudgeContext } from "../analysis/steps/context.js";

export interface CallOptions extends Observers {
  /** Names a document that has no id. */
  id?: string;
  /** Whether somebody waits for this very answer, and not for a whole data set. Default true. */
  interactive?: boolean;
  /** Stands in for a device's models, as in a dry run. */
  models?: LoadedDevice["models"];
}

/** What a runtime takes over from stored runs, beside its options. */
export interface Inheritance {
  /** A hub model that has the name of one of these is held at its commit. */
  pins?: ModelIdentity[];
  copied?: Copied;
}

/** Why a call's signal fires when all went well. One error serves all, since making one is slow. */
const ENDED = new SumscopeError("ABORTED", "The call has ended.");

export class Runtime {
  readonly #told = new Set<Warning["code"]>();
  readonly #closing = new AbortController();
  /** Roles are loaded one request after another. */
  #loading: Promise<unknown> = Promise.resolve();

  private constructor(
    /** What it was opened with. The analysis options among them are the defaults of every plan. */
    readonly options: OpenOptions,
    readonly devices: LoadedDevice[],
    public checkpoints: Checkpoints,
    private readonly inheritance: Inheritance,
    /** Why the machine's GPU is not used, if the user did not choose so. */
    private readonly gpuPassedOver?: string,
  ) {}

  /** Loads the roles that these options need. */
  static async open(given: OpenOptions, inheritance: Inheritance = {}, needs?: Needs): Promise<Runtime> {
    const { signal, onProgress, ...options } = resolveOptions(given);
    if (signal?.aborted) throw aborted(signal);
    const { name, passedOver } = options.device ? { name: options.device } : await defaultDevice();
    const device = await usableDevice(name);
    const setup = setupOf({ signal, onProgress });
    const { pins, copied = {} } = inheritance;
    needs ??= needsOf(options, copied);
    const checkpoints = await readCheckpoints({ ...options, device }, needs, setup, { pins });
    if (!needs.judgeOnly) planOf(checkpoints, "fp32", options); // refuses impossible options before anything loads

    const engines = await Engine.startAll(
      { name: device, dtype: options.dtype, threads: options.threads },
      setup,
    );
    let devices: LoadedDevice[] = [];
    try {
      devices = await Promise.all(engines.map((engine) => LoadedDevice.on(engine, options)));
      const runtime = new Runtime({ ...options, device }, devices, checkpoints, inheritance, passedOver);
      await runtime.#load(checkpoints, {});
      runtime.takeUsage(); // what loading took is no call's
      return runtime;
    } catch (error) {
      engines.push(...devices.flatMap(({ parts }) => parts.map(({ engine }) => engine)));
      await Promise.all(engines.map((engine) => engine.close()));
      throw error;
    }
  }

  get device(): Device {
    const name = this.devices.map(({ engine }) => engine.device.name).join();
    return { ...this.devices[0].engine.device, name };
  }

  /** How many documents to keep in flight so that the devices' batches are full. */
  get concurrency(): number {
    return this.devices.reduce((sum, { scheduler }) => sum + scheduler.limits.documents, 0);
  }

  /** What has run on all the devices since the last call. */
  takeUsage(): Usage {
    return Usage.sum(
      this.devices.flatMap((device) => device.parts.map(({ scheduler }) => scheduler.takeUsage())),
    );
  }

  has({ lm, judge, judgeOnly }: Needs): boolean {
    const have = this.checkpoints;
    return Boolean((judgeOnly || have.summarizer) && (!lm || have.lm) && (!judge || have.judge));
  }

  /** Fetches and loads the roles that are missing. After a failure, the next call tries again. */
  async require(needs: Needs, { signal, onProgress }: Observers = {}): Promise<void> {
    if (this.#closing.signal.aborted) throw closed();
    if (this.has(needs)) return;
    const loading = this.#loading.then(async () => {
      const { options, checkpoints: have } = this;
      const { pins } = this.inheritance;
      // Other calls may wait for the same role, so only closing stops its download.
      const setup = setupOf({ signal: this.#closing.signal, onProgress });
      if (!this.has(needs))
        await this.#load(await readCheckpoints(options, needs, setup, { have, pins }), have);
    });
    this.#loading = loading.catch(() => {});
    await (signal ? unlessAborted(loading, signal) : loading);
  }

  /** The roles that it needs must be loaded. */
  plan(options: AnalysisOptions = {}): Plan {
    return planOf(
      this.checkpoints,
      this.device.dtype,
      { ...this.options, ...options },
      this.inheritance.copied,
    );
  }

  async explain(input: Input, plan: Plan, options: CallOptions = {}): Promise<SummaryRecord> {
    const intake = prepareDocument(input, options.id ?? "0", plan.settings.verbatim);
    return this.call(plan, { ...options, id: intake.id }, (context) => analyse(context, intake, plan));
  }

  /** A call that needs only the judge, and so has no plan. */
  judge<Result>(options: CallOptions, work: (context: JudgeContext) => Promise<Result>): Promise<Result> {
    return this.call({} as Plan, options, work);
  }

  /** Does one document's work on the least busy device, until it ends or is cancelled. */
  async call<Result>(
    plan: Plan,
    options: CallOptions,
    work: (context: Context) => Promise<Result>,
  ): Promise<Result> {
    const { id = "0", signal, onWarning, onSummary } = options;
    if (this.#closing.signal.aborted) throw closed();
    if (signal?.aborted) throw aborted(signal);

    const control = new AbortController();
    const onProgress: Observers["onProgress"] = (progress) => {
      try {
        options.onProgress?.(progress);
      } catch (error) {
        control.abort(error); // thrown into the scheduler, it would fail other callers' rows too
      }
    };
    const stopListening = signal && onAbort(signal, () => control.abort(signal.reason));
    const device = this.devices.reduce((idlest, one) => (one.calls.size < idlest.calls.size ? one : idlest));
    device.calls.add(control);
    try {
      const call = new Call(control.signal, options.interactive);
      device.scheduler.expect(call);
      const observers = { onProgress: options.onProgress && onProgress, onWarning, onSummary };
      const models = options.models ?? device.models;
      const context = new Context(id, this.checkpoints, models, plan.settings, call, observers, this.#told);
      if (this.gpuPassedOver) context.warnOnce("GPU_UNUSED", this.gpuPassedOver);
      // The caller hears of a cancellation at once; the device stops at the end of its current layer.
      const result = await unlessAborted(work(context), control.signal);
      this.#warnOfMachine(context, device, call);
      options.onCosts?.(id, context.costs);
      return result;
    } catch (error) {
      if (!(error instanceof RowFailure))
        throw toSumscopeError(error, "CALL_FAILED", `Document "${id}" failed`);
      throw new SumscopeError(error.code, `Document "${id}" failed: ${error.message}.`, {
        cause: error.cause,
      });
    } finally {
      device.calls.delete(control);
      stopListening?.();
      control.abort(ENDED); // frees its predictions, and after a failure drops the rows that still wait
    }
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  async close(): Promise<void> {
    this.#closing.abort(closed());
    for (const { calls } of this.devices) for (const call of calls) call.abort(closed());
    await Promise.all(this.devices.flatMap(({ parts }) => parts).map(({ engine }) => engine.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #load(checkpoints: Checkpoints, loaded: Partial<Checkpoints>): Promise<void> {
    await Promise.all(this.devices.map((device) => device.load(checkpoints)));
    this.checkpoints = await detectDecoderStartTokens(checkpoints, loaded, this.devices[0]);
  }

  #warnOfMachine(context: Context, { engine }: LoadedDevice, { peakBytes }: Call): void {
    const spare = distinct(this.checkpoints).filter(({ spareLayer }) => spareLayer);
    if (spare.length > 0) {
      const causes = spare.map(
        ({ name, spareLayer }) =>
          `The config.json of ${name} leaves out ${spareLayer}, which its weights hold.`,
      );
      context.warnOnce("UNUSED_LAYERS", `${causes.join(" ")} As in transformers, such layers go unused.`);
    }
    if (engine.plainAttention) {
      const cause = `A check of packed attention failed on ${engine.device.name} (${engine.plainAttention})`;
      context.warnOnce("PLAIN_ATTENTION", `${cause}. Another kernel gives the same results, more slowly.`);
    }
    if (peakBytes > (this.options.memory ?? Infinity)) {
      context.warn(
        "OVER_MEMORY",
        `a pass took more memory than allowed. The least that holds it is --memory ${Math.ceil(peakBytes / 2 ** 20)}MB`,
      );
    }
  }
}

function closed(): SumscopeError {
  return new SumscopeError("CLOSED", "The scope is closed. Open a new one.");
}
