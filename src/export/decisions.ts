/** The table of decisions, which has a row for each token of a summary. */
import { scoredMethods, scoreKindOf } from "../attribution/word-scores.js";
import { delta, TESTS } from "../evaluation/budgets.js";
import type { Decision, Settings } from "../record/record.js";
import { type Tag, tagsOf } from "../text/tags.js";
import {
  type Column,
  columnMaker,
  DECISION_COLUMNS,
  type DecisionRow,
  decisionRows,
  type ExportTable,
  MODE_COLUMN,
  OFFSET_COLUMNS,
  TOKEN_COLUMNS,
} from "./table.js";

export interface TaggedRow extends DecisionRow {
  tag: Tag;
  /** The methods that score whole sentences, and therefore have no best token. */
  sentenceMethods: string[];
}

const column = columnMaker<TaggedRow>();

export const decisionTable: ExportTable<TaggedRow> = {
  noun: "decision",
  rows(record) {
    const tags = tagsOf(record);
    const sentenceMethods = scoredMethods(record).filter(
      (method) => scoreKindOf(record, method) === "sentences",
    );
    return decisionRows(record).map((row) => ({ ...row, tag: tags[row.index], sentenceMethods }));
  },
  columns: columnsOf,
};

function columnsOf(settings: Settings): Column<TaggedRow>[] {
  const withoutSource = ["lm", "empty", ...(settings.other ? (["other"] as const) : [])] as const;
  return [
    ...TOKEN_COLUMNS,
    column("token_id", "INT32", ({ decision }) => decision.id),
    ...OFFSET_COLUMNS,
    column("pos", "STRING", ({ tag }) => tag),
    MODE_COLUMN,
    column("hard", "BOOLEAN", ({ decision }) => decision.hard),
    ...withoutSource.map((name) =>
      column(`distance_${name}`, "DOUBLE", ({ decision }) => decision.distance[name]),
    ),
    ...(["full", ...withoutSource] as const).flatMap(configurationColumns),
    column("best_sentence", "INT32", ({ decision }) => argmax(decision.sentences)),
    column("max_p_sent", "DOUBLE", ({ decision: { sentences } }) => sentences && Math.max(...sentences)),
    ...(settings.fusion ? FUSION_COLUMNS : []),
    ...(settings.foil ? FOIL_COLUMNS : []),
    ...settings.methods.flatMap((method) => methodColumns(method, settings)),
    ...DECISION_COLUMNS,
  ];
}

function configurationColumns(name: keyof Decision["top"]): Column<TaggedRow>[] {
  return [
    column(`probability_${name}`, "DOUBLE", ({ decision }) => decision.probability[name]),
    column(`log_probability_${name}`, "DOUBLE", ({ decision }) => decision.logProbability[name]),
    column(`top_token_${name}`, "STRING", ({ decision }) => decision.top[name]?.[0].text),
    column(`top_probability_${name}`, "DOUBLE", ({ decision }) => decision.top[name]?.[0].probability),
  ];
}

const FUSION_COLUMNS = [
  column("pair_first", "INT32", ({ decision }) => decision.pair?.sentences[0]),
  column("pair_second", "INT32", ({ decision }) => decision.pair?.sentences[1]),
  column("pair_probability", "DOUBLE", ({ decision }) => decision.pair?.probability),
  column("fused", "BOOLEAN", ({ decision }) => decision.pair?.fused),
];

const FOIL_COLUMNS = [
  column("foil", "STRING", ({ decision }) => decision.foil?.text),
  column("foil_probability", "DOUBLE", ({ decision }) => decision.foil?.probability),
  column("foil_log_probability", "DOUBLE", ({ decision }) => decision.foil?.logProbability),
];

function methodColumns(method: string, { evaluate }: Settings): Column<TaggedRow>[] {
  const scores = ({ decision }: DecisionRow): (number | null)[] => decision.attribution?.[method] ?? [];
  const bestPosition = (row: TaggedRow): number | undefined =>
    row.sentenceMethods.includes(method) ? undefined : argmax(scores(row));
  const deltas = TESTS.map((test) =>
    column(`${method}_delta_${test.replace(/[A-Z]/, "_$&").toLowerCase()}`, "DOUBLE", ({ decision }) => {
      const curve = decision.evaluation?.[method]?.[test];
      return curve && Number(delta(test, curve).toPrecision(6));
    }),
  );
  return [
    column(`${method}_best_position`, "INT32", bestPosition),
    column(`${method}_best_token`, "STRING", (row) => {
      const token = row.record.source.tokens[bestPosition(row) ?? -1];
      return token && row.record.source.text.slice(token.start, token.end);
    }),
    column(`${method}_best_score`, "DOUBLE", (row) => scores(row)[argmax(scores(row)) ?? -1] ?? undefined),
    column(`${method}_best_sentence`, "INT32", ({ decision }) =>
      argmax(decision.sentenceAttribution?.[method]),
    ),
    column(`${method}_residual`, "DOUBLE", ({ decision }) => decision.residual?.[method]),
    column(`${method}_unconverged`, "BOOLEAN", ({ decision: { residual, unconverged = [] } }) =>
      residual?.[method] === undefined ? undefined : unconverged.includes(method),
    ),
    ...(evaluate ? deltas : []),
  ];
}

/** Returns the index of the highest score. The earliest index wins a tie. */
function argmax(scores: readonly (number | null)[] = []): number | undefined {
  let best: number | undefined;
  scores.forEach((score, i) => {
    if (score !== null && (best === undefined || score > scores[best]!)) best = i;
  });
  return best;
}
