import { idsOf } from "../ablation/partial.js";
import { probeSentences } from "../ablation/probing.js";
import type { Path, Quadrature } from "../engine/addon.js";
import type { Meter } from "../engine/meter.js";
import { framed, type Scorer } from "../engine/scorer.js";
import type { Source } from "../record/record.js";
import type { GradientPath, Subject } from "./method.js";

/** Of the model's own probabilities, and of the tempered ones. */
export type Scorers = Record<"own" | "tempered", Scorer>;

export interface SubjectSetup extends Pick<Subject, "id" | "filler" | "settings"> {
  scorers: Scorers;
  /** For each decision of the summary, the token to contrast it with, if any. */
  foils: readonly (number | undefined)[];
  meter: Meter;
  onBeyondWindow: (window: number) => void;
}

export function subjectOf(study: SubjectSetup, source: Source, decisions: readonly number[]): Subject {
  const { scorers, foils, meter, onBeyondWindow, ...plain } = study;
  const { own: scorer, tempered } = scorers;
  const { model, frame } = scorer;
  const ids = idsOf(source);
  const targets = scorer.queries(decisions);
  const contrasts = decisions.flatMap((decision) =>
    foils[decision] === undefined ? [] : { decision, token: foils[decision] },
  );
  const queries = [...targets, ...contrasts];
  const contrastAt = new Map(contrasts.map(({ decision }, i) => [decision, targets.length + i]));
  const objectiveAt = (answer: ArrayLike<number>, i: number): number =>
    answer[i] - (contrastAt.has(decisions[i]) ? answer[contrastAt.get(decisions[i])!] : 0);

  // A summary has tens of thousands of scores. Copies of this take them with no garbage, where Array.from makes much.
  const blank = Array.from(ids, () => NaN);
  function withoutFrame(values: Float32Array): number[] {
    const own = blank.slice();
    for (let i = 0; i < own.length; i++) own[i] = values[frame.head.length + i];
    return own;
  }
  const foilIds = Int32Array.from(decisions, (decision) => foils[decision] ?? -1);
  const pathFrom = (baseline: GradientPath["baseline"]): Path => ({
    row: scorer.row(ids, targets),
    foils: foilIds,
    baseline:
      baseline === "masked" ? framed(frame, Array<number>(ids.length).fill(study.filler)) : new Int32Array(),
  });

  return {
    ...plain,
    source,
    summary: scorer.summary,
    decisions,
    about: (source, decisions) => subjectOf(study, source, decisions),
    probeSentences: () => probeSentences(tempered, source, decisions, meter),
    sourceAttention: async () => (await model.attention(scorer.row(ids, targets), meter)).map(withoutFrame),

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

    async integrate({ layer, baseline, ...rule }) {
      const integration = {
        path: pathFrom(baseline),
        rule: quadratureOf(rule),
        embeddings: layer === "embedding",
      };
      return (await scorer.integrate(integration, meter)).map(({ scores, difference }) => ({
        tokens: withoutFrame(scores),
        sum: scores.reduce((sum, score) => sum + score),
        difference,
      }));
    },

    async integrateDirectly(rule) {
      const rows = await scorer.integrateDirectly(
        scorer.row(ids, targets),
        foilIds,
        quadratureOf(rule),
        meter,
      );
      const { window = Infinity } = model.shape.decoder;
      // A window counts back from the position that predicts the decision, which is the last one before it.
      const firstSeen = decisions.map(
        (decision) => ids.length + frame.tail.length + frame.opening.length + decision - window,
      );
      if (firstSeen.at(-1)! > 0) onBeyondWindow(window);
      return rows
        .map<(number | null)[]>(withoutFrame)
        .map((scores, i) => (firstSeen[i] > 0 ? scores.fill(null, 0, firstSeen[i]) : scores));
    },
  };
}

function quadratureOf({ nodes, weights }: Pick<GradientPath, "nodes" | "weights">): Quadrature {
  return { nodes: Float32Array.from(nodes), weights: Float32Array.from(weights) };
}
