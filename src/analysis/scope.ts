import { setMaxListeners } from "node:events";
import { type Device, usableDevice } from "../engine/engine.js";
import type { Model } from "../engine/model.js";
import { aborted, refuse, SumscopeError } from "../errors.js";
import type { Settings, SummaryRecord } from "../record.js";
import { analyse } from "./analyse.js";
import { rehearse, type WorkEstimate } from "./estimate.js";
import { mapInOrder } from "./in-order.js";
import { type Input, takeIn } from "./intake.js";
import { type Checkpoints, type Loaded, loadModels, readCheckpoints, type Roles, setupOf } from "./models.js";
import {
  type AnalysisOptions,
  type ExplainOptions,
  given,
  methodsOf,
  MODEL_OPTIONS,
  type OpenOptions,
  requireMethod,
  resolveOptions,
} from "./options.js";
import { settingsOf } from "./settings.js";
import { Context } from "./steps/context.js";

type Inputs = Iterable<Input> | AsyncIterable<Input>;

export interface ExplainAllOptions extends ExplainOptions {
  /** Takes the documents that cannot be analysed, so that the rest go on. Without it, the first one throws. */
  onError?: (error: SumscopeError, document: Input) => void;
}

/** Loads the models. The first use also fetches libtorch, builds the addon and downloads the weights. */
export async function open(options: OpenOptions = {}): Promise<Scope> {
  const { signal, onProgress, ...resolved } = resolveOptions(options);
  if (signal?.aborted) throw aborted(signal);
  await usableDevice(resolved.device);
  const setup = setupOf({ signal, onProgress });
  const checkpoints = await readCheckpoints(resolved, setup);
  settingsOf(checkpoints, "fp32", resolved); // refuses impossible options before anything loads
  return new Scope(checkpoints, await loadModels(checkpoints, resolved, setup), resolved);
}

/** Loaded models. Calls may overlap, and then share batches. */
export class Scope {
  readonly #calls = new Set<AbortController>();
  #closed = false;

  /** Use `open`. */
  constructor(
    private readonly checkpoints: Checkpoints,
    /** @internal */ readonly loaded: Loaded,
    private readonly defaults: AnalysisOptions,
  ) {}

  get device(): Device {
    return { ...this.loaded.engine.device };
  }

  /** How many documents to keep in flight so that this device's batches are full. */
  get concurrency(): number {
    return this.device.name === "cpu" ? 4 : 64;
  }

  /** The settings that records made with these options will hold. */
  settings(options: AnalysisOptions = {}): Settings {
    return settingsOf(this.checkpoints, this.device.dtype, this.#withDefaults(options));
  }

  /** Explains a document. Given a stored record, it keeps the summary and computes only what is new. */
  explain(document: Input, options: ExplainOptions = {}): Promise<SummaryRecord> {
    return this.#analyse(this.loaded.models, document, "0", options);
  }

  /** Explains documents several at a time, reading them lazily, and gives their records in the same order. */
  async *explainAll(documents: Inputs, options: ExplainAllOptions = {}): AsyncGenerator<SummaryRecord> {
    this.settings(options);
    yield* this.#analyseAll(this.loaded.models, documents, options);
  }

  /** Counts the passes that `explainAll` would make, and estimates their time and memory on this device. */
  async estimate(documents: Inputs, options: ExplainAllOptions = {}): Promise<WorkEstimate> {
    this.settings(options);
    return rehearse(this.loaded, (models) => this.#analyseAll(models, documents, options));
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  close(): Promise<void> {
    this.#closed = true;
    for (const call of this.#calls) call.abort(closed());
    return this.loaded.engine.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #withDefaults<T extends AnalysisOptions>(options: T): T {
    const own = given(options);
    const fixed = MODEL_OPTIONS.find((name) => name in own);
    if (fixed) refuse(`Option "${fixed}" belongs to open(), not to a single call.`);
    const merged = { ...this.defaults, ...own };
    requireMethod(merged);
    return merged;
  }

  async *#analyseAll(
    models: Roles<Model>,
    documents: Inputs,
    options: ExplainAllOptions,
  ): AsyncGenerator<SummaryRecord> {
    const { onError, signal } = options;
    if (!(Symbol.iterator in Object(documents) || Symbol.asyncIterator in Object(documents))) {
      refuse("The documents must be an array or another iterable.");
    }
    const attempt = (
      document: Input,
      index: number,
      stop: AbortSignal,
    ): Promise<SummaryRecord | (() => void)> =>
      this.#analyse(models, document, String(index), { ...options, signal: stop }).catch((error: unknown) => {
        if (!onError || !(error instanceof SumscopeError) || error.code !== "INVALID_DOCUMENT") throw error;
        return () => onError(error, document); // reported in its turn
      });
    for await (const result of mapInOrder(documents, this.concurrency, attempt, signal)) {
      if (typeof result === "function") result();
      else yield result;
    }
  }

  async #analyse(
    models: Roles<Model>,
    input: Input,
    fallbackId: string,
    own: ExplainOptions,
  ): Promise<SummaryRecord> {
    if (this.#closed) throw closed();
    const options = this.#withDefaults(own);
    if (options.signal?.aborted) throw aborted(options.signal);
    const settings = this.settings(own);
    const intake = takeIn(input, fallbackId, settings.verbatim);

    // The caller hears of a cancellation at once; the device stops at the end of its current layer.
    const call = new AbortController();
    const cancel = (): void => call.abort(options.signal?.reason);
    const cancelled = new Promise<never>(
      (_, reject) => (call.signal.onabort = () => reject(aborted(call.signal))),
    );
    const onProgress: ExplainOptions["onProgress"] = (progress) => {
      try {
        options.onProgress?.(progress);
      } catch (error) {
        call.abort(error); // thrown into the scheduler, it would fail other callers' rows too
      }
    };
    if (options.signal) setMaxListeners(0, options.signal); // any number of calls may share it
    options.signal?.addEventListener("abort", cancel);
    this.#calls.add(call);
    try {
      const context = new Context(intake.id, models, settings, {
        ...options,
        onProgress,
        signal: call.signal,
      });
      const record = await Promise.race([cancelled, analyse(context, intake, methodsOf(options))]);
      options.onCosts?.(record.id, context.costs);
      return record;
    } finally {
      this.#calls.delete(call);
      options.signal?.removeEventListener("abort", cancel);
      call.abort(); // after a failure, drops the rows that still wait
    }
  }
}

function closed(): SumscopeError {
  return new SumscopeError("CLOSED", "The scope is closed. Open a new one.");
}
