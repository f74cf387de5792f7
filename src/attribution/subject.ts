import { idsOf } from "../ablation/partial.js";
import { probeSentences } from "../ablation/probing.js";
import type { Meter } from "../engine/meter.js";
import type { Scorer } from "../engine/scorer.js";
import type { Source } from "../record.js";
import type { Subject } from "./method.js";

export interface Study extends Pick<Subject, "id" | "filler" | "settings"> {
  scorer: Scorer;
  /** The token to contrast each decision of the summary with, if any. */
  foils?: readonly number[];
  meter: Meter;
}

export function subjectOf(study: Study, source: Source, decisions: readonly number[]): Subject {
  const { scorer, foils, meter, ...plain } = study;
  const { model } = scorer;
  const targets = scorer.queries(decisions);
  const rivals = foils ? decisions.map((decision) => ({ decision, token: foils[decision] })) : [];
  const queries = [...targets, ...rivals];
  const row = scorer.row(model.wrap(idsOf(source)), targets);

  return {
    ...plain,
    source,
    summary: scorer.summary,
    decisions,
    about: (source, decisions) => subjectOf(study, source, decisions),
    probeSentences: () => probeSentences(scorer, source, decisions, meter),
    attention: async () => (await model.attention(row, meter)).map((weights) => [...weights]),

    async objective(ids) {
      const { own } = await scorer.ask(ids, queries, meter);
      return targets.map((_, i) => own[i] - (foils ? own[targets.length + i] : 0));
    },

    async integrate({ layer, baseline, nodes, weights }) {
      const path = {
        row,
        foils: Int32Array.from(rivals, ({ token }) => token),
        baseline:
          baseline === "masked" ? model.wrap(source.tokens.map(() => study.filler)) : new Int32Array(),
        embeddings: layer === "embedding",
        nodes: Float32Array.from(nodes),
        weights: Float32Array.from(weights),
      };
      const { scores, difference } = await model.integrate(path, meter);
      const { length } = row.source;
      return targets.map((_, i) => ({
        scores: [...scores.subarray(i * length, (i + 1) * length)],
        difference: difference[i],
      }));
    },
  };
}
