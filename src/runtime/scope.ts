/** The library's `Scope`. It checks what a caller gives, and hands the runtime many documents at a time. */
import { addAbortListener } from "node:events";
import { pMapIterable } from "p-map";
import { z } from "zod";
import { type Change, checkedChange } from "../analysis/change.js";
import {
  ANALYSIS_RULES,
  type AnalysisOptions,
  EXPLAIN_RULES,
  type ExplainOptions,
  MODEL_RULES,
  OBSERVER_RULES,
  type Observers,
  type OpenOptions,
  PROGRESS_RULES,
  requireMethod,
  type Warning,
} from "../analysis/options.js";
import type { Plan } from "../analysis/plan.js";
import { type Input, prepareDocument, prepareToCite } from "../analysis/prepare.js";
import { type WhatIf, whatIf } from "../analysis/what-if.js";
import {
  concernsOneDocument,
  refuse,
  type SumscopeError,
  toSumscopeError,
  unlessAborted,
} from "../base/errors.js";
import { checkSummary, type CitedSummary } from "../check/check.js";
import { failBelowRule } from "../check/gate.js";
import type { Device } from "../engine/engine.js";
import { type OptionsIn, rulesIn } from "../options/settings.js";
import { omitRules, type OptionRules, validateOptions } from "../options/validate.js";
import { callback, isIterable } from "../options/values.js";
import type { DocumentToCite, ReadDocument } from "../record/document.js";
import type { Settings, SummaryRecord } from "../record/record.js";
import { type ModelGroup, modelGroupsFor } from "./checkpoints.js";
import { type DryRunOptions, estimateWork, type WorkEstimate } from "./dry-run/estimate.js";
import { type CallOptions, Runtime } from "./runtime.js";

type Inputs = Iterable<Input> | AsyncIterable<Input>;

export interface CiteOptions extends Omit<Observers, "onSummary"> {
  /** The least support that every claim needs for `passed`. Default 0.5. */
  failBelow?: number;
}

/** A document with its summary and its source, a stored record, or what `readDocuments` gives. */
type Citable = DocumentToCite | SummaryRecord | ReadDocument;

/** The change, and the options that say how the model reads and writes. */
export type WhatIfOptions = Change &
  Observers &
  OptionsIn<"Summary"> &
  Pick<AnalysisOptions, "verbatim" | "decoderStart">;

interface ErrorHandling {
  /** Takes the documents that cannot be analysed, so that the rest go on. Without it, the first such document throws. */
  onError?: (error: SumscopeError, document: Input) => void;
}

export interface ExplainAllOptions extends ExplainOptions, ErrorHandling {}

const ON_ERROR = { onError: callback };
const CITE_RULES = { ...omitRules(OBSERVER_RULES, "onSummary"), failBelow: failBelowRule };
const WHAT_IF_RULES = {
  ...rulesIn("Summary"),
  verbatim: ANALYSIS_RULES.verbatim,
  decoderStart: ANALYSIS_RULES.decoderStart,
  ...OBSERVER_RULES,
  // `checkedChange` checks these four together.
  replace: z.unknown(),
  without: z.unknown(),
  edited: z.unknown(),
  regenerate: z.unknown(),
};
const ESTIMATE_RULES = {
  ...ANALYSIS_RULES,
  ...PROGRESS_RULES,
  ...ON_ERROR,
  tflops: z.number("a number above 0").positive(),
};

/** Loads the models. The first use also fetches libtorch, builds the addon and downloads the weights. */
export async function open(options: OpenOptions = {}): Promise<Scope> {
  return new Scope(await Runtime.open(options));
}

type CallDefaults = Pick<CallOptions, "modelOf" | "givenWarnings">;

/** Loaded models. Calls may overlap, and then share batches. */
export class Scope {
  /** @internal */
  readonly runtime: Runtime;

  readonly #everyCall: CallDefaults;

  /** @internal Use `open`. */
  constructor(runtime: Runtime, everyCall: CallDefaults = {}) {
    this.runtime = runtime;
    this.#everyCall = everyCall;
  }

  get device(): Device {
    return this.runtime.device;
  }

  /** How many documents to keep in flight so that the devices' batches are full. */
  get concurrency(): number {
    return this.runtime.concurrency;
  }

  /** Returns the settings that records made with these options will hold. */
  settings(options: AnalysisOptions = {}): Settings {
    const all = this.#withDefaults(validateCall("settings", options, ANALYSIS_RULES));
    const { lm, judge } = this.runtime.checkpoints;
    if (!lm || (all.cite && !judge))
      refuse('The settings name a model that is not loaded yet. Give open() "cite", and not "citeOnly".');
    return this.runtime.plan(all).settings;
  }

  /** Explains a document. Given a stored record, it keeps the summary and computes only what is new. */
  async explain(document: Input, options: ExplainOptions = {}): Promise<SummaryRecord> {
    const own = validateCall("explain", options, EXPLAIN_RULES);
    return this.runtime.explain(document, await this.#plan(own), this.#callOptions(own));
  }

  /** Explains documents several at a time, reading them lazily, and gives their records in the same order. */
  async *explainAll(documents: Inputs, options: ExplainAllOptions = {}): AsyncGenerator<SummaryRecord> {
    const own = validateCall("explainAll", options, { ...EXPLAIN_RULES, ...ON_ERROR });
    const plan = await this.#plan(own);
    yield* this.#each(documents, own, (document, call) => this.runtime.explain(document, plan, call));
  }

  /** Gives each claim of a summary its verdict, support, citations and spans to check. Offsets index the given strings. */
  async cite(document: Citable, options: CiteOptions = {}): Promise<CitedSummary> {
    const own = validateCall("cite", options, CITE_RULES);
    await this.runtime.load(["judge"], own);
    return this.#cite(document, this.#callOptions(own), own.failBelow);
  }

  /** Does the same for many documents, as `explainAll` does. */
  async *citeAll(
    documents: Iterable<Citable> | AsyncIterable<Citable>,
    options: CiteOptions & ErrorHandling = {},
  ): AsyncGenerator<CitedSummary> {
    const own = validateCall("citeAll", options, { ...CITE_RULES, ...ON_ERROR });
    await this.runtime.load(["judge"], own);
    yield* this.#each(documents as Inputs, own, (document, call) =>
      this.#cite(document, call, own.failBelow),
    );
  }

  /** Gives each word's log-probability before and after the source is changed. Given a record, that takes one pass. */
  async whatIf(document: Input, options: WhatIfOptions): Promise<WhatIf> {
    const { change, rest } = splitChangeFromOptions(validateCall("whatIf", options ?? {}, WHAT_IF_RULES));
    return this.#whatIf(document, change, await this.#plan(rest, ["summarizer"]), this.#callOptions(rest));
  }

  /** Makes the same change to many documents, as `explainAll` does. */
  async *whatIfAll(documents: Inputs, options: WhatIfOptions & ErrorHandling): AsyncGenerator<WhatIf> {
    const own = validateCall("whatIfAll", options ?? {}, { ...WHAT_IF_RULES, ...ON_ERROR });
    const { change, rest } = splitChangeFromOptions(own);
    const plan = await this.#plan(rest, ["summarizer"]);
    yield* this.#each(documents, rest, (document, call) => this.#whatIf(document, change, plan, call));
  }

  /** Estimates the time, memory and disk that `explainAll` or `run` would take, from a sample and a few seconds of real work. */
  async estimate(documents: Inputs, options: AnalysisOptions & DryRunOptions = {}): Promise<WorkEstimate> {
    const own = validateCall("estimate", options, ESTIMATE_RULES);
    return estimateWork(this.runtime, await this.#plan(own), documents, own);
  }

  /** Cancels the calls in progress and frees the models. It may be called again. */
  close(): Promise<void> {
    return this.runtime.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #withDefaults(options: AnalysisOptions): AnalysisOptions {
    const merged = { ...this.runtime.options, ...options };
    requireMethod(merged);
    return merged;
  }

  /** Adds the observers that were given to `open`. They hear nothing of dry runs. */
  #callOptions(own: Observers): CallOptions {
    if (this.#everyCall.modelOf) return { ...own, ...this.#everyCall };
    const { onWarning, onSummary, onCosts } = this.runtime.options;
    return { onWarning, onSummary, onCosts, ...own, ...this.#everyCall };
  }

  /** Loads the models that the work needs, and refuses impossible options before any document is read. */
  async #plan(options: ExplainOptions, groups?: ModelGroup[]): Promise<Plan> {
    const all = this.#withDefaults(options);
    await this.runtime.load(groups ?? modelGroupsFor({ cite: all.cite }), options);
    return this.runtime.plan(all);
  }

  async #cite(
    document: Input | DocumentToCite,
    call: CallOptions,
    failBelow?: number,
  ): Promise<CitedSummary> {
    const input = prepareToCite(document, call.id ?? "0");
    return this.runtime.judge({ ...call, id: input.id }, (context) =>
      checkSummary(context, input, failBelow),
    );
  }

  async #whatIf(document: Input, change: Change, plan: Plan, call: CallOptions): Promise<WhatIf> {
    const prepared = prepareDocument(document, call.id ?? "0", plan.settings.verbatim);
    // The source is read before and after the change, and one warning of a kind is enough.
    const given = new Set<Warning["code"]>();
    function onWarning(warning: Warning): void {
      if (!given.has(warning.code)) call.onWarning?.(warning);
      given.add(warning.code);
    }
    const options = { ...call, id: prepared.id, onWarning: call.onWarning && onWarning };
    return this.runtime.call(plan, options, (context) => whatIf(context, prepared, change));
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
      work(document, {
        ...this.#callOptions(options),
        signal: stop.signal,
        id: String(index),
        interactive: false,
      }).catch((error: unknown) => {
        if (!onError || !concernsOneDocument(error)) throw error;
        return { report: () => onError(error, document) }; // The failure is reported in the order of the documents.
      });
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

function validateCall<Options extends object>(
  method: string,
  options: Options,
  rules: OptionRules<NoInfer<Options>>,
): Options {
  const [fixed] =
    Object.entries(options ?? {}).find(
      ([name, value]) => value !== undefined && Object.hasOwn(MODEL_RULES, name),
    ) ?? [];
  if (fixed) refuse(`Option "${fixed}" belongs to open(), not to a single call.`);
  return validateOptions(method, options, rules);
}

function splitChangeFromOptions(options: WhatIfOptions): { change: Change; rest: ExplainAllOptions } {
  const { replace, without, edited, regenerate, ...rest } = options;
  return { change: checkedChange({ replace, without, edited, regenerate }), rest };
}
