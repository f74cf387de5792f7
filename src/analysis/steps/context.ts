import { Meter } from "../../engine/meter.js";
import type { Model } from "../../engine/model.js";
import { Scorer } from "../../engine/scorer.js";
import type { Costs, Settings } from "../../record.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { maskOf, type Roles } from "../models.js";
import type { Observers, Warning } from "../options.js";

/** What every step of one document's analysis works with. */
export class Context {
  readonly costs: Costs = {};
  readonly tokenizer: Tokenizer;
  readonly filler: number;
  /** The vocabulary and the positions that all the models have. */
  readonly shared: { vocabulary: number; positions: number };

  constructor(
    readonly id: string,
    readonly models: Roles<Model>,
    readonly settings: Settings,
    private readonly observers: Observers & { signal: AbortSignal },
  ) {
    const { summarizer, lm, other = lm } = models;
    const shapes = [summarizer, lm, other].map(({ checkpoint }) => checkpoint.shape);
    this.tokenizer = summarizer.checkpoint.tokenizer;
    this.filler = maskOf(summarizer.checkpoint) ?? this.tokenizer.pad;
    this.shared = {
      vocabulary: Math.min(...shapes.map(({ vocabulary }) => vocabulary)),
      positions: Math.min(...shapes.map(({ positions }) => positions)),
    };
  }

  /** What a summarizer's decoder reads before the summary. */
  openingOf({ checkpoint: { search } }: Model): number[] {
    if (this.settings.decoderStart === "bare") return [this.tokenizer.bos];
    return search.forcedFirst === undefined ? [search.start] : [search.start, search.forcedFirst];
  }

  scorerFor(model: Model, summary: readonly number[]): Scorer {
    const tempering = { temperature: this.settings.temperature, vocabulary: this.shared.vocabulary };
    return new Scorer(model, this.openingOf(model), summary, tempering);
  }

  /** Begins a stage. */
  meter(stage: string): Meter {
    const { id } = this;
    const { signal, onProgress } = this.observers;
    const meter = new Meter(stage, signal, (done, total) => onProgress?.({ id, stage, done, total }));
    this.costs[stage] = meter.cost;
    return meter;
  }

  warn(code: Warning["code"], message: string): void {
    const { id } = this;
    this.observers.onWarning?.({ id, code, message: `Document "${id}": ${message}.` });
  }
}
