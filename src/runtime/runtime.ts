/** Owns the devices and the models. The library's `Scope`, runs, workers and benchmarks all work through it. */
import { analyse } from "../analysis/analyse.js";
import { CallContext, type CallSetup } from "../analysis/call-context.js";
import { type LanguageModel, tryLanguageModel } from "../analysis/language-model.js";
import { detectDecoderStartTokens } from "../analysis/openings.js";
import {
  type AnalysisOptions,
  type Observers,
  type OpenOptions,
  resolveOptions,
  type Warning,
} from "../analysis/options.js";
import { type Copied, type Plan, planOf } from "../analysis/plan.js";
import { type Input, prepareDocument } from "../analysis/prepare.js";
import { type Checkpoints, distinct } from "../analysis/roles.js";
import { Context } from "../analysis/steps/context.js";
import {
  aborted,
  refuse,
  RowFailure,
  SumscopeError,
  toSumscopeError,
  unlessAborted,
} from "../base/errors.js";
import { memoize } from "../base/memoize.js";
import { onAbort } from "../base/signals.js";
import type { JudgeContext } from "../check/judge.js";
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import type { Judge } from "../checkpoints/judge.js";
import { Call } from "../engine/call.js";
import { type Device, Engine, usableDevice } from "../engine/engine.js";
import { Usage } from "../engine/usage.js";
import type { ModelIdentity, SummaryRecord } from "../record/record.js";
import type { Setup } from "../setup/cache.js";
import { defaultDevice } from "../setup/gpu.js";
import { CheckpointReader, type ModelGroup, modelGroupsFor, setupOf } from "./checkpoints.js";
import { LoadedDevice, type ModelLookup } from "./device.js";

export interface CallOptions extends Observers {
  /** The id of a document that has none of its own. */
  id?: string;
  /** Whether somebody waits for this one answer, and not for a whole data set. The default is true. */
  interactive?: boolean;
  /** Replaces the device's models, as a dry run does. */
  modelOf?: ModelLookup;
  /** The warnings about models and devices that this caller has had. By default, all callers count as one. */
  givenWarnings?: Set<Warning["code"]>;
}

/** What a runtime takes over from stored runs, beside its options. */
export interface Inheritance {
  /** A hub model that has the name of one of these is held at its commit. */
  pins?: ModelIdentity[];
  copied?: Copied;
}

/** A call's signal also fires when the call succeeds. All calls share this reason, since making an error is slow. */
const ENDED = new SumscopeError("ABORTED", "The call has ended.");

export class Runtime {
  /** The checkpoints that are loaded so far. */
  readonly checkpoints: Partial<Checkpoints> = {};
  readonly #givenWarnings = new Set<Warning["code"]>();
  readonly #closing = new AbortController();

  /** Each group of models is fetched and loaded when it is first needed. */
  readonly #loaders: Record<ModelGroup, (setup: Setup) => Promise<void>> = {
    summarizer: memoize(async (setup) => {
      const { summarizer, tokenizer } = await this.reader.summarizer(setup);
      Object.assign(this.checkpoints, { summarizer: await this.#loadSummarizer(summarizer), tokenizer });
    }),
    companions: memoize(async (setup) => {
      const { lm, other } = await this.reader.companions(setup);
      await this.#loaders.summarizer(setup);
      Object.assign(this.checkpoints, {
        lm: await this.#loadLanguageModel(lm, this.checkpoints.summarizer!),
        other: other && (await this.#loadSummarizer(other)),
      });
    }),
    judge: memoize(async (setup) => {
      const judge = await this.reader.judge(setup);
      await this.#loadOnDevices(judge);
      this.checkpoints.judge = judge;
    }),
  };

  private constructor(
    /** The options that it was opened with. The analysis options among them are the defaults of every plan. */
    readonly options: OpenOptions,
    readonly devices: LoadedDevice[],
    private readonly reader: CheckpointReader,
    private readonly copied?: Copied,
    /** Why the machine's GPU is not used, if that was not the user's choice. */
    private readonly gpuPassedOver?: string,
  ) {}

  /** Starts the devices, and loads these groups of models. By default they are the groups that the options need. */
  static async open(
    given: OpenOptions,
    { pins, copied }: Inheritance = {},
    groups?: ModelGroup[],
  ): Promise<Runtime> {
    const { signal, onProgress, ...options } = resolveOptions(given);
    if (signal?.aborted) throw aborted(signal);
    const { name, passedOver } = options.device ? { name: options.device } : await defaultDevice();
    const device = await usableDevice(name);
    const setup = setupOf({ signal, onProgress });
    groups ??= modelGroupsFor(options, copied);
    const reader = new CheckpointReader({ ...options, device }, pins);
    const { summarizer } = await reader.read(groups, setup);
    // Making a plan refuses impossible options, which should not wait for the engine to be built.
    if (summarizer) planOf({ summarizer }, "fp32", options);

    const engines = await Engine.startAll(
      { name: device, dtype: options.dtype, threads: options.threads },
      setup,
    );
    let devices: LoadedDevice[] = [];
    try {
      devices = await Promise.all(engines.map((engine) => LoadedDevice.on(engine, options)));
      const runtime = new Runtime({ ...options, device }, devices, reader, copied, passedOver);
      await runtime.load(groups);
      runtime.takeUsage(); // The work of loading belongs to no call.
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

  /** Returns what has run on all the devices since this was last called. */
  takeUsage(): Usage {
    return Usage.sum(
      this.devices.flatMap((device) => device.parts.map(({ scheduler }) => scheduler.takeUsage())),
    );
  }

  /** Fetches and loads those of the groups that are missing. After a failure, the next call tries again. */
  async load(groups: ModelGroup[], { signal, onProgress }: Observers = {}): Promise<void> {
    if (this.#closing.signal.aborted) throw closed();
    // Other calls may wait for the same model, so only closing the runtime stops a download.
    const setup = setupOf({ signal: this.#closing.signal, onProgress });
    for (const group of groups) {
      const loading = this.#loaders[group](setup);
      await (signal ? unlessAborted(loading, signal) : loading);
    }
  }

  /** Resolves the options against the models that are loaded. */
  plan(options: AnalysisOptions = {}): Plan {
    const { summarizer = refuse("The summarizer is not loaded yet.") } = this.checkpoints;
    const checkpoints = { ...this.checkpoints, summarizer };
    return planOf(checkpoints, this.device.dtype, { ...this.options, ...options }, this.copied);
  }

  async explain(input: Input, plan: Plan, options: CallOptions = {}): Promise<SummaryRecord> {
    const document = prepareDocument(input, options.id ?? "0", plan.settings.verbatim);
    return this.call(plan, { ...options, id: document.id }, (context) => analyse(context, document, plan));
  }

  /** Does one document's work with the plan's models. */
  call<Result>(
    { checkpoints, settings }: Plan,
    options: CallOptions,
    work: (context: Context) => Promise<Result>,
  ): Promise<Result> {
    function contextOf(setup: CallSetup, modelOf: ModelLookup): Context {
      const { summarizer, lm, other, judge } = checkpoints;
      const models = {
        summarizer: modelOf(summarizer),
        lm: lm && modelOf(lm),
        other: other && modelOf(other),
        judge: judge && modelOf(judge),
      };
      return new Context(setup, checkpoints, models, settings);
    }
    return this.#onDevice(options, contextOf, work);
  }

  /** Does one document's work with the judge alone, which must be loaded. */
  judge<Result>(options: CallOptions, work: (context: JudgeContext) => Promise<Result>): Promise<Result> {
    const { judge = refuse("The judge is not loaded yet.") } = this.checkpoints;
    return this.#onDevice(
      options,
      (setup) => new CallContext(setup),
      (context, modelOf) => work(context.judgeContext(judge, modelOf(judge))),
    );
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

  /** Does the work on the least busy device, until it ends or is cancelled. */
  async #onDevice<OwnContext extends CallContext, Result>(
    options: CallOptions,
    contextOf: (setup: CallSetup, modelOf: ModelLookup) => OwnContext,
    work: (context: OwnContext, modelOf: ModelLookup) => Promise<Result>,
  ): Promise<Result> {
    const { id = "0", signal, onWarning, onSummary, givenWarnings = this.#givenWarnings } = options;
    if (this.#closing.signal.aborted) throw closed();
    if (signal?.aborted) throw aborted(signal);

    const control = new AbortController();
    const onProgress: Observers["onProgress"] = (progress) => {
      try {
        options.onProgress?.(progress);
      } catch (error) {
        control.abort(error); // If the error reached the scheduler, it would fail other callers' rows too.
      }
    };
    const stopListening = signal && onAbort(signal, () => control.abort(signal.reason));
    const device = this.devices.reduce((idlest, one) => (one.calls.size < idlest.calls.size ? one : idlest));
    device.calls.add(control);
    try {
      const call = new Call(control.signal, options.interactive);
      device.scheduler.expect(call);
      const observers = { onProgress: options.onProgress && onProgress, onWarning, onSummary };
      const modelOf = options.modelOf ?? device.modelOf;
      const context = contextOf({ id, call, observers, givenWarnings }, modelOf);
      if (this.gpuPassedOver) context.warnOnce("GPU_UNUSED", this.gpuPassedOver);
      // The caller hears of a cancellation at once, and the device stops at the end of its current layer.
      const result = await unlessAborted(work(context, modelOf), control.signal);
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
      // This frees what the call has left on the device. After a failure, it also drops the rows that still wait.
      control.abort(ENDED);
    }
  }

  async #loadOnDevices(checkpoint: Checkpoint | Judge): Promise<void> {
    await Promise.all(this.devices.map((device) => device.load(checkpoint)));
  }

  async #loadSummarizer(checkpoint: Checkpoint): Promise<Checkpoint> {
    await this.#loadOnDevices(checkpoint);
    return detectDecoderStartTokens(checkpoint, this.devices[0].modelOf(checkpoint));
  }

  async #loadLanguageModel(lm: Checkpoint, summarizer: Checkpoint): Promise<LanguageModel> {
    await this.#loadOnDevices(lm);
    // A family's own default is known to work as it is asked, and trying it would slow every start.
    if (lm.identity.name === summarizer.defaults.lm) return lm;
    return tryLanguageModel(lm, this.devices[0].modelOf(lm), summarizer);
  }

  #warnOfMachine(context: CallContext, { engine }: LoadedDevice, { peakBytes }: Call): void {
    const spare = distinct(this.checkpoints).filter(({ spareLayer }) => spareLayer);
    if (spare.length > 0) {
      const causes = spare.map(
        ({ name, spareLayer }) =>
          `The config.json of ${name} leaves out ${spareLayer}, which its weights hold.`,
      );
      context.warnOnce("UNUSED_LAYERS", `${causes.join(" ")} As in transformers, such layers go unused.`);
    }
    const { weakness } = this.checkpoints.lm ?? {};
    if (weakness) context.warnOnce("WEAK_LM", weakness);
    if (engine.plainAttention) {
      const cause = `A check of packed attention failed on ${engine.device.name} (${engine.plainAttention})`;
      context.warnOnce("PLAIN_ATTENTION", `${cause}. Another kernel gives the same results, more slowly.`);
    }
    if (peakBytes > (this.options.memory ?? Infinity)) {
      context.warn(
        "OVER_MEMORY",
        `a pass took more memory than allowed. That pass needs at least --memory ${Math.ceil(peakBytes / 2 ** 20)}MB`,
      );
    }
  }
}

function closed(): SumscopeError {
  return new SumscopeError("CLOSED", "The scope is closed. Open a new one.");
}
