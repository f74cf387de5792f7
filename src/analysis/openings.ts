/** The tokens that a decoder writes before every summary without being forced to. */
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import { Call, Meter } from "../engine/meter.js";
import type { Model } from "../engine/model.js";
import { Scorer } from "../engine/scorer.js";
import type { Checkpoints } from "./checkpoints.js";
import type { Loaded } from "./models.js";

/**
 * Many fine-tunes write a start token that nothing forces. It belongs to the opening, for supplied summaries too,
 * and only the weights can tell.
 */
export async function withLearntOpenings(
  checkpoints: Checkpoints,
  { models, scheduler }: Loaded,
): Promise<Checkpoints> {
  async function settle(checkpoint: Checkpoint, model: Model): Promise<Checkpoint> {
    const { bos, opening, search, tokenizer, shape } = checkpoint;
    if (bos === undefined || search.forcedFirst !== undefined) return checkpoint;
    const frame = { ...(await checkpoint.frame("", "")), opening };
    const scorer = new Scorer(model, frame, [bos], { temperature: 1, vocabulary: shape.vocabulary });
    const source = (await tokenizer.encode("The bridge closed on Monday.")).slice(0, shape.positions - 2);
    const meter = new Meter("opening", new Call(new AbortController().signal));
    const [logProbability] = await scorer.ask(source, scorer.queries(), meter);
    return Math.exp(logProbability) > 0.5 ? { ...checkpoint, opening: [...opening, bos] } : checkpoint;
  }

  const summarizer = await settle(checkpoints.summarizer, models.summarizer);
  const other = checkpoints.other && (await settle(checkpoints.other, models.other!));
  scheduler.takeUsage();
  return { ...checkpoints, summarizer, other };
}
