import { addAbortListener, setMaxListeners } from "node:events";
import { pMapIterable } from "p-map";
import { type Device, usableDevice } from "../engine/engine.js";
import { Call } from "../engine/call.js";
import {
  aborted,
  coded,
  concernsOneDocument,
  refuse,
  RowFailure,
  SumscopeError,
  unlessAborted,
} from "../errors.js";
import type { Settings, SummaryRecord } from "../record.js";
import type { Setup } from "../setup/cache.js";
import { analyse } from "./analyse.js";
import { type Checkpoints, distinct, fetchJudge, readCheckpoints, setupOf } from "./checkpoints.js";
import { dryRun, type WorkEstimate } from "./estimate.js";
import { type Input, isIterable, takeIn } from "./intake.js";
import { type Loaded, loadJudge, loadModels } from "./models.js";
import { withLearntOpenings } from "./openings.js";
import {
  type AnalysisOptions,
  type ExplainOptions,
  given,
  methodsOf,
  MODEL_OPTIONS,
  type Observers,
  type OpenOptions,
  requireMethod,
  resolveOptions,
  type Warning,
} from "./options.js";
import { settingsOf } from "./settings.js";
import { citeAlone, type CitedSummary } from "./steps/cite.js";
import { Context } from "./steps/context.js";

type Inputs = Iterable<Input> | AsyncIterable<Input>;

/** Where a call runs: `id` names a document that has none, and `dry` stands in for a device. */
interface Placing {
  id: string;
  interactive?: boolean;
  dry?: Loaded;
}

/** Those that bear on `cite`. All but the prompt matter only where the model writes the summary. */
export type CiteOptions = Observers &
  Pick<AnalysisOptions, "prompt" | "beams" | "minLength" | "maxLength" | "maxSourceTokens">;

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
    const scope = new Scope(await withLearntOpenings(checkpoints, devices[0]), devices, resolved);
    if (resolved.cite || resolved.citeOnly) await scope.requireJudge(setup);
    return scope;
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
  readonly #closing = new AbortController();
  #judge?: Promise<void>;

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
    const all = this.#withDefaults(options);
    if (all.cite && !this.checkpoints.judge)
      refuse('The settings name the judge, so give "cite" to open() first.');
    return settingsOf(this.checkpoints, this.device.dtype, all);
  }

  /** Explains a document. Given a stored record, it keeps the summary and computes only what is new. */
  explain(document: Input, options: ExplainOptions = {}): Promise<SummaryRecord> {
    return this.#analyse(document, options, { id: "0" });
  }

  /** @internal The same for one of many documents, whose search may wait for the others'. */
  explainInStream(document: Input, options: ExplainOptions): Promise<SummaryRecord> {
    return this.#analyse(document, options, { id: "0", interactive: false });
  }

  /** Explains documents several at a time, reading them lazily, and gives their records in the same order. */
  async *explainAll(documents: Inputs, options: ExplainAllOptions = {}): AsyncGenerator<SummaryRecord> {
    await this.#prepare(options);
    yield* this.#each(documents, options, (...call) => this.#analyse(...call));
  }

  /** For each sentence of a summary: its citations, its support and the spans to check. Offsets index the given strings. */
  cite(document: Input, options: CiteOptions = {}): Promise<CitedSummary> {
    return this.#cite(document, options, { id: "0" });
  }

  /** The same for many documents, as in `explainAll`. */
  async *citeAll(
    documents: Inputs,
    options: CiteOptions & Pick<ExplainAllOptions, "onError"> = {},
  ): AsyncGenerator<CitedSummary> {
    await this.#prepare({ ...given(options), cite: true });
    yield* this.#each(documents, options, (...call) => this.#cite(...call));
  }

  /** Counts the passes that `explainAll` would make, and estimates their time and memory on this device. */
  async estimate(documents: Inputs, options: ExplainAllOptions = {}): Promise<WorkEstimate> {
    await this.#prepare(options);
    return dryRun(this.checkpoints, this.devices, (dry) =>
      this.#each(documents, options, (input, own, placing) => this.#analyse(input, own, { ...placing, dry })),
    );
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  async close(): Promise<void> {
    this.#closing.abort(closed());
    for (const calls of this.#calls) for (const call of calls) call.abort(closed());
    await Promise.all(this.devices.map(({ engine }) => engine.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Fetches and loads the judge, once. A failure is tried again at the next call. */
  requireJudge({ report, signal = this.#closing.signal }: Setup): Promise<void> {
    return (this.#judge ??= fetchJudge(this.defaults, { report, signal })
      .then(async (judge) => {
        await Promise.all(this.devices.map((device) => loadJudge(judge, device)));
        this.checkpoints.judge = judge;
      })
      .catch((error: unknown) => {
        this.#judge = undefined;
        throw error;
      }));
  }

  /** Refuses bad options before any document is read. */
  async #prepare(options: ExplainOptions): Promise<void> {
    if (this.#withDefaults(options).cite)
      await this.requireJudge(setupOf({ onProgress: options.onProgress }));
    this.settings(options);
  }

  #withDefaults<T extends AnalysisOptions>(options: T): T & OpenOptions {
    const own = given(options);
    const fixed = MODEL_OPTIONS.find((name) => name in own);
    if (fixed) refuse(`Option "${fixed}" belongs to open(), not to a single call.`);
    const merged = { ...this.defaults, ...own };
    requireMethod(merged);
    return merged;
  }

  async *#each<Result extends object>(
    documents: Inputs,
    options: ExplainAllOptions,
    work: (input: Input, options: ExplainOptions, placing: Placing) => Promise<Result>,
  ): AsyncGenerator<Result> {
    const { onError, signal } = options;
    if (!isIterable(documents)) refuse("The documents must be an array or another iterable.");
    const stop = new AbortController();
    using _link = signal && addAbortListener(signal, () => stop.abort(signal.reason));
    const attempt = (document: Input, index: number): Promise<Result | { report(): void }> =>
      work(document, { ...options, signal: stop.signal }, { id: String(index), interactive: false }).catch(
        (error: unknown) => {
          if (!onError || !concernsOneDocument(error)) throw error;
          return { report: () => onError(error, document) }; // in its turn
        },
      );
    const results = pMapIterable(documents, attempt, { concurrency: this.concurrency })[
      Symbol.asyncIterator
    ]();
    try {
      // Neither this loop nor its end waits for the documents' iterator, whose input may never come.
      for (let next; !(next = await unlessAborted(results.next(), stop.signal)).done;) {
        if ("report" in next.value) next.value.report();
        else yield next.value;
      }
    } catch (error) {
      throw coded(error, "CALL_FAILED", "The documents' iterator, or onError, threw");
    } finally {
      stop.abort();
      void results.return?.();
    }
  }

  async #analyse(input: Input, own: ExplainOptions, placing: Placing): Promise<SummaryRecord> {
    const options = this.#withDefaults(own);
    if (options.citeOnly) refuse('A scope opened with "citeOnly" has no language model, and can only cite.');
    const intake = takeIn(input, placing.id, options.verbatim ?? false);
    return this.call(options, { ...placing, id: intake.id }, (context) =>
      analyse(context, intake, methodsOf(options)),
    );
  }

  async #cite(input: Input, own: CiteOptions, placing: Placing): Promise<CitedSummary> {
    const options = { ...this.#withDefaults(own), cite: true };
    const intake = takeIn(input, placing.id, true);
    return this.call(options, { ...placing, id: intake.id }, (context) => citeAlone(context, intake));
  }

  /** @internal Does one document's work on the least busy device, until it ends or is cancelled. */
  async call<Result>(
    options: ExplainOptions,
    { id, interactive, dry }: Placing,
    work: (context: Context) => Promise<Result>,
  ): Promise<Result> {
    if (this.#closing.signal.aborted) throw closed();
    if (options.signal?.aborted) throw aborted(options.signal);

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
      const call = new Call(control.signal, interactive);
      const observers = { onProgress: options.onProgress && onProgress, onWarning: options.onWarning };
      if (options.cite) await Promise.race([cancelled, this.requireJudge(setupOf({ onProgress }))]);
      const settings = settingsOf(this.checkpoints, this.device.dtype, options);
      const context = new Context(id, this.checkpoints, device.models, settings, call, observers, this.#told);
      const result = await Promise.race([cancelled, work(context)]);
      this.#warnOfMachine(context, device, call);
      options.onCosts?.(id, context.costs);
      return result;
    } catch (error) {
      if (!(error instanceof RowFailure)) throw coded(error, "CALL_FAILED", `Document "${id}" failed`);
      throw new SumscopeError(error.code, `Document "${id}" failed: ${error.message}.`, {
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
