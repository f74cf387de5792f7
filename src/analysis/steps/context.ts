import type { Scorers } from "../../attribution/subject.js";
import type { Checkpoint } from "../../checkpoints/checkpoint.js";
import { type Frame, Scorer } from "../../engine/scorer.js";
import type { Settings } from "../../record/record.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { CallContext, type CallSetup } from "../call-context.js";
import { type Checkpoints, distinct, type Models } from "../roles.js";

/** What every step of one document's analysis works with. */
export class Context extends CallContext {
  /** Whether the search or S_full should leave the source on the device, because direct gradients need it next. */
  keepsSource = false;

  constructor(
    setup: CallSetup,
    readonly checkpoints: Checkpoints,
    readonly models: Models,
    readonly settings: Settings,
  ) {
    super(setup);
  }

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
}
