/** The library's face on the runtime: it checks what a caller gives, and takes many documents at a time. */
import { addAbortListener } from "node:events";
import { pMapIterable } from "p-map";
import type { Device } from "../engine/engine.js";
import {
  toSumscopeError,
  concernsOneDocument,
  refuse,
  type SumscopeError,
  unlessAborted,
} from "../base/errors.js";
import type { OptionsIn } from "../options/settings.js";
import type { Settings, SummaryRecord } from "../record/record.js";
import { type Change, checkedChange } from "../analysis/change.js";
import type { Models } from "../analysis/device.js";
import { estimateWork, type DryRunOptions, type WorkEstimate } from "./dry-run/estimate.js";
import { type Input, isIterable, prepareDocument, prepareToCite } from "../analysis/intake.js";
import {
  type AnalysisOptions,
  type ExplainOptions,
  validateOptions,
  MODEL_OPTIONS,
  type Observers,
  type OpenOptions,
  requireMethod,
  type Warning,
} from "../analysis/options.js";
import type { Plan } from "../analysis/plan.js";
import { type CallOptions, Runtime } from "./runtime.js";
import { citeAlone, type CitedSummary } from "../analysis/steps/cite.js";
import { type WhatIf, whatIf } from "../analysis/what-if.js";

type Inputs = Iterable<Input> | AsyncIterable<Input>;

export type CiteOptions = Observers;

/** The change, and the options that say how the model reads and writes. */
export type WhatIfOptions = Change &
  Observers &
  OptionsIn<"Summary"> &
  Pick<AnalysisOptions, "verbatim" | "decoderStart">;

export interface ExplainAllOptions extends ExplainOptions {
  /** Takes the documents that cannot be analysed, so that the rest go on. Without it, the first one throws. */
  onError?: (error: SumscopeError, document: Input) => void;
}

/** Loads the models. The first use also fetches libtorch, builds the addon and downloads the weights. */
export async function open(options: OpenOptions = {}): Promise<Scope> {
  return new Scope(await Runtime.open(options));
}

/** Loaded models. Calls may overlap, and then share batches. */
export class Scope {
  /** @internal */
  readonly runtime: Runtime;

  readonly #standIns?: Models;

  /** @internal Use `open`. With `standIns` for the device's models, each call is a dry run. */
  constructor(runtime: Runtime, standIns?: Models) {
    this.runtime = runtime;
    this.#standIns = standIns;
  }

  get device(): Device {
    return this.runtime.device;
  }

  /** How many documents to keep in flight so that the devices' batches are full. */
  get concurrency(): number {
    return this.runtime.concurrency;
  }

  /** The settings that records made with these options will hold. */
  settings(options: AnalysisOptions = {}): Settings {
    const all = this.#withDefaults(options);
    if (!this.runtime.has({ lm: true, judge: all.cite }))
      refuse('The settings name a model that is not loaded yet. Give open() "cite", and not "citeOnly".');
    return this.runtime.plan(all).settings;
  }

  /** Explains a document. Given a stored record, it keeps the summary and computes only what is new. */
  async explain(document: Input, options: ExplainOptions = {}): Promise<SummaryRecord> {
    const plan = await this.#plan(options, "explain");
    return this.runtime.explain(document, plan, { ...options, models: this.#standIns });
  }

  /** Explains documents several at a time, reading them lazily, and gives their records in the same order. */
  async *explainAll(documents: Inputs, options: ExplainAllOptions = {}): AsyncGenerator<SummaryRecord> {
    const plan = await this.#plan(options, "explain");
    yield* this.#each(documents, options, (document, call) => this.runtime.explain(document, plan, call));
  }

  /** For each claim of a summary: its verdict, support, citations and spans to check. Offsets index the given strings. */
  async cite(document: Input, options: CiteOptions = {}): Promise<CitedSummary> {
    await this.#requireJudge(options);
    return this.#cite(document, options);
  }

  /** The same for many documents, as in `explainAll`. */
  async *citeAll(
    documents: Inputs,
    options: CiteOptions & Pick<ExplainAllOptions, "onError"> = {},
  ): AsyncGenerator<CitedSummary> {
    await this.#requireJudge(options);
    yield* this.#each(documents, options, (document, call) => this.#cite(document, call));
  }

  /** Each word's log-probability before and after the source is changed. Given a record, that is one pass. */
  async whatIf(document: Input, options: WhatIfOptions): Promise<WhatIf> {
    const { change, rest } = splitChangeFromOptions(options);
    return this.#whatIf(document, change, await this.#plan(rest, "what-if"), rest);
  }

  /** The same change to many documents, as in `explainAll`. */
  async *whatIfAll(
    documents: Inputs,
    options: WhatIfOptions & Pick<ExplainAllOptions, "onError">,
  ): AsyncGenerator<WhatIf> {
    const { change, rest } = splitChangeFromOptions(options);
    const plan = await this.#plan(rest, "what-if");
    yield* this.#each(documents, rest, (document, call) => this.#whatIf(document, change, plan, call));
  }

  /** The time, memory and disk that `explainAll` or `run` would take, from a sample and a few seconds of real work. */
  async estimate(documents: Inputs, options: ExplainAllOptions & DryRunOptions = {}): Promise<WorkEstimate> {
    const { tflops, ...rest } = { ...options };
    return estimateWork(this.runtime, await this.#plan(rest, "explain"), documents, { ...rest, tflops });
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  close(): Promise<void> {
    return this.runtime.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #withDefaults(options: AnalysisOptions): OpenOptions {
    const own = validateOptions(options);
    const fixed = MODEL_OPTIONS.find((name) => name in own);
    if (fixed) refuse(`Option "${fixed}" belongs to open(), not to a single call.`);
    const merged = { ...this.runtime.options, ...own };
    requireMethod(merged);
    return merged;
  }

  /** Refuses bad options before any document is read. */
  async #plan(options: ExplainOptions, job: "explain" | "what-if"): Promise<Plan> {
    const all = this.#withDefaults(options);
    await this.runtime.require({ lm: job === "explain", judge: all.cite }, options);
    return this.runtime.plan(all);
  }

  async #requireJudge(options: ExplainOptions): Promise<void> {
    this.#withDefaults(options);
    await this.runtime.require({ judge: true, judgeOnly: true }, options);
  }

  async #cite(document: Input, call: CallOptions): Promise<CitedSummary> {
    const intake = prepareToCite(document, call.id ?? "0");
    const options = { ...call, id: intake.id, models: this.#standIns };
    return this.runtime.judge(options, (context) => citeAlone(context, intake));
  }

  async #whatIf(document: Input, change: Change, plan: Plan, call: CallOptions): Promise<WhatIf> {
    const intake = prepareDocument(document, call.id ?? "0", plan.settings.verbatim);
    // The source is read before and after the change, and one warning of a kind is enough.
    const told = new Set<Warning["code"]>();
    function onWarning(warning: Warning): void {
      if (!told.has(warning.code)) call.onWarning?.(warning);
      told.add(warning.code);
    }
    const options = {
      ...call,
      id: intake.id,
      models: this.#standIns,
      onWarning: call.onWarning && onWarning,
    };
    return this.runtime.call(plan, options, (context) => whatIf(context, intake, change));
  }

  async *#each<Result extends object>(
    documents: Inputs,
    options: ExplainAllOptions,
    work: (document: Input, call: CallOptions) => Promise<Result>,
  ): AsyncGenerator<Result> {
    const { onError, signal } = options;
    if (!isIterable(documents)) refuse("The documents must be an array or another iterable.");
    const stop = new AbortController();
    const link = signal && addAbortListener(signal, () => stop.abort(signal.reason));
    const attempt = (document: Input, index: number): Promise<Result | { report(): void }> =>
      work(document, { ...options, signal: stop.signal, id: String(index), interactive: false }).catch(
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
      throw toSumscopeError(error, "CALL_FAILED", "The documents' iterator, or onError, threw");
    } finally {
      link?.[Symbol.dispose]();
      stop.abort();
      void results.return?.();
    }
  }
}

function splitChangeFromOptions(options: WhatIfOptions): { change: Change; rest: ExplainAllOptions } {
  const { replace, without, edited, regenerate, ...rest } = Object(options) as WhatIfOptions;
  return { change: checkedChange({ replace, without, edited, regenerate }), rest };
}
