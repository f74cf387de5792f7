import { idsOf } from "../ablation/partial.js";
import { probeSentences } from "../ablation/probing.js";
import type { Meter } from "../engine/meter.js";
import { type Frame, framed, type Scorer } from "../engine/scorer.js";
import type { Source } from "../record.js";
import type { Subject } from "./method.js";

export interface Study extends Pick<Subject, "id" | "filler" | "settings"> {
  /** The model's own probabilities, and the tempered ones. */
  scorers: { own: Scorer; tempered: Scorer };
  /** The token to contrast each decision of the summary with, if any. */
  foils?: readonly number[];
  meter: Meter;
}

export function subjectOf(study: Study, source: Source, decisions: readonly number[]): Subject {
  const { scorers, foils, meter, ...plain } = study;
  const { own: scorer, tempered } = scorers;
  const { model, frame } = scorer;
  const ids = idsOf(source);
  const targets = scorer.queries(decisions);
  const rivals = foils ? decisions.map((decision) => ({ decision, token: foils[decision] })) : [];
  const queries = [...targets, ...rivals];
  const objectiveAt = (answer: ArrayLike<number>, i: number): number =>
    answer[i] - (foils ? answer[targets.length + i] : 0);
  const attention = async (): Promise<number[][]> =>
    (await model.attention(scorer.row(ids, targets), meter)).map((weights) => foldFrame(weights, frame));

  return {
    ...plain,
    source,
    summary: scorer.summary,
    decisions,
    about: (source, decisions) => subjectOf(study, source, decisions),
    probeSentences: () => probeSentences(tempered, source, decisions, meter),
    attention,
    sourceAttention: async () => (await attention()).map((weights) => weights.slice(1, -1)),

    async objective(ids) {
      // The engine would refuse the whole batch, with other documents' rows in it.
      const room = model.roomForSource(scorer.summary.length) - frame.head.length - frame.tail.length;
      if (ids.length > room)
        throw new Error(`it asked about ${ids.length} tokens, and the model has room for ${room}`);
      const foreign = ids.find((id) => !(id >= 0 && id < model.shape.vocabulary));
      if (foreign !== undefined)
        throw new Error(`it asked about the token ${foreign}, which the model lacks`);
      const answer = await scorer.ask(ids, queries, meter);
      return targets.map((_, i) => objectiveAt(answer, i));
    },

    async occlude(positions) {
      const outside = positions.find((position) => !(position in ids));
      if (outside !== undefined) throw new Error(`the source has no position ${outside}`);
      const [whole, ...masked] = await scorer.occlude(ids, positions, study.filler, queries, meter);
      return targets.map((_, i) => masked.map((answer) => objectiveAt(whole, i) - objectiveAt(answer, i)));
    },

    async integrate({ layer, baseline, nodes, weights }) {
      const path = {
        row: scorer.row(ids, targets),
        foils: Int32Array.from(rivals, ({ token }) => token),
        baseline:
          baseline === "masked"
            ? framed(
                frame,
                ids.map(() => study.filler),
              )
            : new Int32Array(),
        embeddings: layer === "embedding",
        nodes: Float32Array.from(nodes),
        weights: Float32Array.from(weights),
      };
      return (await scorer.integrate(path, meter)).map((row) => {
        const scores = foldFrame(row.subarray(0, -1), frame);
        return { tokens: scores.slice(1, -1), scores, difference: row.at(-1)! };
      });
    },
  };
}

/** A value for each token of the source, between the sums of those before it and after it. */
function foldFrame(values: Float32Array, { head, tail }: Frame): number[] {
  const sum = (part: Float32Array): number => part.reduce((sum, value) => sum + value, 0);
  const [start, end] = [head.length, values.length - tail.length];
  return [sum(values.subarray(0, start)), ...values.subarray(start, end), sum(values.subarray(end))];
}
