import { setMaxListeners } from "node:events";
import { type Device, usableDevice } from "../engine/engine.js";
import { Call, type Stream } from "../engine/meter.js";
import { aborted, concernsOneDocument, refuse, RowFailure, SumscopeError } from "../errors.js";
import type { Settings, SummaryRecord } from "../record.js";
import { analyse } from "./analyse.js";
import { type Checkpoints, distinct, readCheckpoints, setupOf } from "./checkpoints.js";
import { dryRun, type WorkEstimate } from "./estimate.js";
import { mapInOrder } from "./in-order.js";
import { type Input, takeIn } from "./intake.js";
import { type Loaded, loadModels, withLearntOpenings } from "./models.js";
import {
  type AnalysisOptions,
  type ExplainOptions,
  given,
  methodsOf,
  MODEL_OPTIONS,
  type OpenOptions,
  requireMethod,
  resolveOptions,
  type Warning,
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
  const device = await usableDevice(resolved.device);
  const setup = setupOf({ signal, onProgress });
  const checkpoints = await readCheckpoints({ ...resolved, device }, setup);
  settingsOf(checkpoints, "fp32", resolved); // refuses impossible options before anything loads
  const devices = await loadModels(checkpoints, resolved, setup);
  try {
    return new Scope(await withLearntOpenings(checkpoints, devices[0]), devices, resolved);
  } catch (error) {
    await Promise.all(devices.map(({ engine }) => engine.close()));
    throw error;
  }
}

/** Why a call's signal fires when all went well. One error serves all, since making one is slow. */
const ENDED = new SumscopeError("ABORTED", "The call has ended.");

/** Loaded models. Calls may overlap, and then share batches. */
export class Scope {
  /** The calls in progress on each device. */
  readonly #calls: Set<AbortController>[];
  readonly #told = new Set<Warning["code"]>();
  #closed = false;

  /** Use `open`. */
  constructor(
    /** @internal */ readonly checkpoints: Checkpoints,
    /** @internal */ readonly devices: Loaded[],
    private readonly defaults: OpenOptions,
  ) {
    this.#calls = devices.map(() => new Set());
  }

  get device(): Device {
    return {
      ...this.devices[0].engine.device,
      name: this.devices.map(({ engine }) => engine.device.name).join(),
    };
  }

  /** How many documents to keep in flight so that the devices' batches are full. */
  get concurrency(): number {
    return this.devices.reduce((sum, { scheduler }) => sum + scheduler.limits.documents, 0);
  }

  /** The settings that records made with these options will hold. */
  settings(options: AnalysisOptions = {}): Settings {
    return settingsOf(this.checkpoints, this.device.dtype, this.#withDefaults(options));
  }

  /** Explains a document. Given a stored record, it keeps the summary and computes only what is new. */
  explain(document: Input, options: ExplainOptions = {}): Promise<SummaryRecord> {
    return this.#analyse(document, options, { id: "0" });
  }

  /** @internal The same for one of many documents, whose search may wait for the others'. */
  explainInStream(document: Input, options: ExplainOptions, stream: Stream): Promise<SummaryRecord> {
    return this.#analyse(document, options, { id: "0", stream });
  }

  /** Explains documents several at a time, reading them lazily, and gives their records in the same order. */
  async *explainAll(documents: Inputs, options: ExplainAllOptions = {}): AsyncGenerator<SummaryRecord> {
    this.settings(options);
    yield* this.#analyseAll(documents, options);
  }

  /** Counts the passes that `explainAll` would make, and estimates their time and memory on this device. */
  async estimate(documents: Inputs, options: ExplainAllOptions = {}): Promise<WorkEstimate> {
    this.settings(options);
    return dryRun(this.checkpoints, this.devices, (dry) => this.#analyseAll(documents, options, dry));
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const calls of this.#calls) for (const call of calls) call.abort(closed());
    await Promise.all(this.devices.map(({ engine }) => engine.close()));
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
    documents: Inputs,
    options: ExplainAllOptions,
    dry?: Loaded,
  ): AsyncGenerator<SummaryRecord> {
    const { onError, signal } = options;
    if (!(Symbol.iterator in Object(documents) || Symbol.asyncIterator in Object(documents))) {
      refuse("The documents must be an array or another iterable.");
    }
    const groups = mapInOrder(
      documents,
      { width: this.concurrency, signal },
      (document, index, stop, stream) =>
        this.#analyse(document, { ...options, signal: stop }, { id: String(index), stream, dry }).catch(
          (error: unknown) => {
            if (!onError || !concernsOneDocument(error)) throw error;
            return () => onError(error, document); // reported in its turn
          },
        ),
    );
    for await (const group of groups) {
      for (const result of group) {
        if (signal?.aborted) throw aborted(signal);
        if (typeof result === "function") result();
        else yield result;
      }
    }
  }

  /** `id` names a document that has none. */
  async #analyse(
    input: Input,
    own: ExplainOptions,
    { id, stream, dry }: { id: string; stream?: Stream; dry?: Loaded },
  ): Promise<SummaryRecord> {
    if (this.#closed) throw closed();
    const options = this.#withDefaults(own);
    if (options.signal?.aborted) throw aborted(options.signal);
    const settings = settingsOf(this.checkpoints, this.device.dtype, options);
    const intake = takeIn(input, id, settings.verbatim);

    // The caller hears of a cancellation at once; the device stops at the end of its current layer.
    const control = new AbortController();
    const cancel = (): void => control.abort(options.signal?.reason);
    const cancelled = new Promise<never>(
      (_, reject) => (control.signal.onabort = () => reject(aborted(control.signal))),
    );
    const onProgress: ExplainOptions["onProgress"] = (progress) => {
      try {
        options.onProgress?.(progress);
      } catch (error) {
        control.abort(error); // thrown into the scheduler, it would fail other callers' rows too
      }
    };
    if (options.signal) setMaxListeners(0, options.signal); // any number of calls may share it
    options.signal?.addEventListener("abort", cancel);
    const calls = this.#calls.reduce((fewest, calls) => (calls.size < fewest.size ? calls : fewest));
    const device = dry ?? this.devices[this.#calls.indexOf(calls)];
    calls.add(control);
    try {
      const call = new Call(control.signal, stream);
      const observers = { onProgress, onWarning: options.onWarning };
      const context = new Context(
        intake.id,
        this.checkpoints,
        device.models,
        settings,
        call,
        observers,
        this.#told,
      );
      const record = await Promise.race([cancelled, analyse(context, intake, methodsOf(options))]);
      this.#warnOfMachine(context, device, call);
      options.onCosts?.(record.id, context.costs);
      return record;
    } catch (error) {
      if (!(error instanceof RowFailure)) throw error;
      throw new SumscopeError(error.code, `Document "${intake.id}" failed: ${error.message}.`, {
        cause: error.cause,
      });
    } finally {
      calls.delete(control);
      options.signal?.removeEventListener("abort", cancel);
      control.abort(ENDED); // frees its predictions, and after a failure drops the rows that still wait
    }
  }

  #warnOfMachine(context: Context, { engine }: Loaded, { peakBytes }: Call): void {
    const spare = distinct(this.checkpoints).filter(({ spareLayer }) => spareLayer);
    if (spare.length > 0) {
      const causes = spare.map(
        ({ name, spareLayer }) =>
          `The config.json of ${name} leaves out ${spareLayer}, which its weights hold.`,
      );
      context.warnOnce("UNUSED_LAYERS", `${causes.join(" ")} As in transformers, such layers go unused.`);
    }
    if (engine.plainAttention) {
      const cause = `The kernel for packed attention failed its check on ${engine.device.name} (${engine.plainAttention})`;
      context.warnOnce("PLAIN_ATTENTION", `${cause}. Plain attention gives the same results, more slowly.`);
    }
    if (peakBytes > (this.defaults.memory ?? Infinity)) {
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
