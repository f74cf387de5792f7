import type { Scorers } from "../../attribution/subject.js";
import type { Checkpoint } from "../../checkpoints/checkpoint.js";
import type { Call } from "../../engine/call.js";
import { Meter } from "../../engine/meter.js";
import { type Frame, Scorer } from "../../engine/scorer.js";
import type { Costs, Settings } from "../../record/record.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { type Checkpoints, distinct } from "../checkpoints.js";
import type { Models } from "../device.js";
import type { Observers, Warning } from "../options.js";

/** The part of a context that there is with no summarizer. */
export type JudgeContext = Pick<Context, "id" | "meter" | "warnOnce"> & {
  checkpoints: Pick<Checkpoints, "judge">;
  models: Pick<Models, "judge">;
};

/** What every step of one document's analysis works with. */
export class Context {
  readonly costs: Costs = {};
  /** Whether the search or S_full should leave the source on the device, because direct gradients need it next. */
  keepsSource = false;

  constructor(
    readonly id: string,
    readonly checkpoints: Checkpoints,
    readonly models: Models,
    readonly settings: Settings,
    private readonly call: Call,
    private readonly observers: Pick<Observers, "onProgress" | "onWarning" | "onSummary">,
    /** The warnings about models and devices that the scope has given. */
    private readonly told: Set<Warning["code"]>,
  ) {}

  get tokenizer(): Tokenizer {
    return this.checkpoints.summarizer.tokenizer;
  }

  /** What a summarizer reads around no source in particular, and before the summary. */
  async frameOf(checkpoint: Checkpoint): Promise<Frame> {
    const { prompt, decoderStart } = this.settings;
    const bare = decoderStart === "bare" && checkpoint.bos !== undefined;
    return {
      ...(await checkpoint.prompt(prompt).frame()),
      opening: bare ? [checkpoint.bos!] : checkpoint.opening,
    };
  }

  /** How much of the vocabulary all the models have. */
  get sharedVocabulary(): number {
    return Math.min(
      ...distinct(this.checkpoints).map(({ shape, comparable }) => comparable ?? shape.vocabulary),
    );
  }

  /** Modes and P_sent come from tempered distributions. Attribution and its tests use the model's own. */
  scorersFor(frame: Frame, summary: readonly { id: number }[]): Scorers {
    const model = this.models.summarizer;
    const ids = summary.map(({ id }) => id);
    const [all, shared] = [model.shape.vocabulary, this.sharedVocabulary];
    // Distributions are compared over the shared vocabulary, unless the summary has a token outside it.
    const vocabulary = ids.every((id) => id < shared) ? shared : all;
    return {
      own: new Scorer(model, frame, ids, { temperature: 1, vocabulary: all }),
      tempered: new Scorer(model, frame, ids, { temperature: this.settings.temperature, vocabulary }),
    };
  }

  /** Begins a stage. */
  meter(stage: string): Meter {
    const { id } = this;
    const { onProgress } = this.observers;
    const meter = new Meter(
      stage,
      this.call,
      onProgress && ((done, total) => onProgress({ id, stage, done, total })),
    );
    this.costs[stage] = meter.cost;
    return meter;
  }

  announce(summary: string): void {
    this.observers.onSummary?.(this.id, summary);
  }

  warn(code: Warning["code"], message: string): void {
    const { id } = this;
    this.observers.onWarning?.({ id, code, message: `Document "${id}": ${message}.` });
  }

  /** For what is true of a model or a device, whatever the document. */
  warnOnce(code: Warning["code"], message: string): void {
    const { onWarning } = this.observers;
    if (!onWarning || this.told.has(code)) return;
    this.told.add(code);
    onWarning({ id: this.id, code, message });
  }
}
