/** Finds the tokens that a decoder writes before every summary without being forced to. */
import type { Checkpoint } from "../checkpoints/checkpoint.js";
import { Call } from "../engine/call.js";
import { Meter } from "../engine/meter.js";
import type { Model } from "../engine/model.js";
import { type Frame, Scorer } from "../engine/scorer.js";

/** Returns the likeliest of these tokens to follow the frame's opening, and the probability that any of them does. */
export async function likeliestStart(
  model: Model,
  frame: Frame,
  source: readonly number[],
  tokens: readonly number[],
  meter: Meter,
): Promise<{ token: number; share: number }> {
  const scorer = new Scorer(model, frame, [], { temperature: 1, vocabulary: model.shape.vocabulary });
  const queries = tokens.map((token) => ({ decision: 0, token }));
  const probabilities = (await scorer.ask(source, queries, meter)).map(Math.exp);
  const token = tokens[probabilities.indexOf(Math.max(...probabilities))];
  return { token, share: probabilities.reduce((sum, probability) => sum + probability) };
}

/**
 * Many fine-tuned models write a start token or a language code that no setting forces. Such a token belongs to the
 * opening, for supplied summaries too, and only running the model can reveal it.
 */
export async function detectDecoderStartTokens(checkpoint: Checkpoint, model: Model): Promise<Checkpoint> {
  const { opening, unforced, tokenizer, shape } = checkpoint;
  if (unforced.length === 0) return checkpoint;
  const frame = { ...(await checkpoint.prompt().frame()), opening };
  const source = (await tokenizer.encode("The bridge closed on Monday.")).slice(0, shape.positions - 2);
  const meter = new Meter("opening", new Call(new AbortController().signal));
  const { token, share } = await likeliestStart(model, frame, source, unforced, meter);
  return share > 0.5 ? { ...checkpoint, opening: [...opening, token] } : checkpoint;
}
