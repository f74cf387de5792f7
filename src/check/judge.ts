/** Puts the check's questions to the judge model. The rest of the check knows the judge only as a function. */
import type { Judge } from "../checkpoints/judge.js";
import type { Meter } from "../engine/meter.js";
import type { Model } from "../engine/model.js";
import { FITTED_JUDGE, Unreadable, weightsFor } from "./cite/cite.js";
import { roomFor } from "./cite/passages.js";
import type { Checker } from "./cite/reading.js";
import { CITE_WEIGHTS } from "./cite/weights.js";

/** All that the check needs of the runtime. */
export interface JudgeContext {
  judge: Judge;
  /** The judge, loaded on a device. */
  model: Model;
  meter: Meter;
  onUncalibrated: (message: string) => void;
}

export function checkerOf(context: JudgeContext): Checker {
  const { judge, model, meter, onUncalibrated } = context;
  const { name } = judge.identity;
  const weights = weightsFor(name);
  if (weights !== CITE_WEIGHTS) {
    const cause = `Supports are calibrated only for ${FITTED_JUDGE}, so these are the uncalibrated probabilities of ${name}`;
    onUncalibrated(`${cause}. Choose a threshold on examples of your own.`);
  }
  return {
    ask: (passage, statement) => ask(context, passage, statement),
    room: roomFor(model.shape.positions),
    weights,
    signal: meter.call.signal,
  };
}

/** Returns the log-odds that the passage supports the statement. A passage that is too long is shortened. */
async function ask(context: JudgeContext, passage: string, statement: string): Promise<number> {
  const { judge, model, meter } = context;
  const row = await judge.rowOf(passage, statement);
  if (
    row.source.length > model.roomForSource(row.prefix.length) ||
    row.prefix.length > model.shape.positions
  ) {
    if (passage.length < statement.length / 2) throw new Unreadable("It is longer than the judge can read.");
    return ask(context, passage.slice(0, 0.75 * passage.length), statement);
  }
  const { labels, vocabulary } = model.shape;
  const [yes, ...noes] = await model.ask(row, { temperature: 1, vocabulary: labels ?? vocabulary }, meter);
  return -Math.log(noes.reduce((sum, no) => sum + Math.exp(no - yes), 0));
}
