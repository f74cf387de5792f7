/**
 * The long-format tables, which have a row for each score, for each sentence of each decision, or for each span to
 * check.
 */
import { scoredMethods, scoreRows, scoreKindOf } from "../attribution/word-scores.js";
import { review, type ReviewedSpan } from "../check/review/review.js";
import type { ScoreKind } from "../record/record.js";
import type { Span } from "../text/span.js";
import { wordsOf } from "../text/words.js";
import {
  type Column,
  columnMaker,
  columnsOfPart,
  DECISION_COLUMNS,
  type DecisionRow,
  decisionRows,
  type ExportTable,
  MODE_COLUMN,
  OFFSET_COLUMNS,
  offsetColumns,
  pythonOffsets,
  type ExportedSpan,
  exportedSpansOf,
  TOKEN_COLUMNS,
  wordOfEachToken,
  type WordOfToken,
} from "./table.js";

/** A decision, and the span of the source that the row is about. */
export interface PairRow {
  token: DecisionRow;
  sourceSpan: ExportedSpan;
  sentence: number;
}

const PAIR_COLUMNS: Column<PairRow>[] = [
  ...columnsOfPart(
    ({ token }: PairRow) => token,
    [...TOKEN_COLUMNS, MODE_COLUMN, ...OFFSET_COLUMNS, ...DECISION_COLUMNS],
  ),
  ...columnsOfPart(({ sourceSpan }: PairRow) => sourceSpan, offsetColumns("source_")),
];

export interface ScoreRow extends PairRow {
  method: string;
  kind: ScoreKind;
  position: number;
  sourceWord: WordOfToken;
  score: number;
}

export const scoreTable: ExportTable<ScoreRow> = {
  noun: "score",
  *rows(record) {
    const { text, tokens, sentences } = record.source;
    const [sourceSpans, words] = [
      exportedSpansOf(text, tokens),
      wordOfEachToken(text, wordsOf(text, tokens)),
    ];
    const sentenceOf = sentences.flatMap(({ tokens: [first, end] }, i) => Array<number>(end - first).fill(i));
    const methods = scoredMethods(record).map((method) => ({
      method,
      kind: scoreKindOf(record, method),
      rows: scoreRows(record.decisions, method),
    }));
    for (const token of decisionRows(record)) {
      for (const { method, kind, rows } of methods) {
        for (const [position, score] of (rows[token.index] ?? []).entries()) {
          if (score === null) continue;
          const [sourceSpan, sentence, sourceWord] = [
            sourceSpans[position],
            sentenceOf[position],
            words[position],
          ];
          yield { token, sourceSpan, sentence, method, kind, position, sourceWord, score };
        }
      }
    }
  },
  columns() {
    const column = columnMaker<ScoreRow>();
    return [
      ...PAIR_COLUMNS,
      column("position", "INT32", ({ position }) => position),
      column("sentence", "INT32", ({ sentence }) => sentence),
      column("source_token", "STRING", ({ sourceSpan }) => sourceSpan.text),
      column("source_word", "STRING", ({ sourceWord }) => sourceWord.text),
      column("source_word_index", "INT32", ({ sourceWord }) => sourceWord.index),
      column("method", "STRING", ({ method }) => method),
      column("score_kind", "STRING", ({ kind }) => kind),
      column("score", "DOUBLE", ({ score }) => score),
    ];
  },
};

export const sentenceTable: ExportTable<PairRow> = {
  noun: "row",
  rows(record) {
    const sourceSpans = exportedSpansOf(record.source.text, record.source.sentences);
    return decisionRows(record).flatMap((token) =>
      sourceSpans.map((sourceSpan, sentence) => ({ token, sourceSpan, sentence })),
    );
  },
  columns({ methods }) {
    const column = columnMaker<PairRow>();
    return [
      ...PAIR_COLUMNS,
      column("sentence", "INT32", ({ sentence }) => sentence),
      column("sentence_text", "STRING", ({ sourceSpan }) => sourceSpan.text),
      column("p_sent", "DOUBLE", ({ token, sentence }) => token.decision.sentences?.[sentence]),
      ...methods.map((method) =>
        column(
          `${method}_score`,
          "DOUBLE",
          ({ token, sentence }) => token.decision.sentenceAttribution?.[method]?.[sentence],
        ),
      ),
    ];
  },
};

type SpanRow = ReviewedSpan & { python: Span };

export const spanTable: ExportTable<SpanRow> = {
  noun: "span",
  rows(record) {
    const offset = pythonOffsets(record.summary.text);
    return review(record).map((span) => ({
      ...span,
      python: { start: offset(span.start), end: offset(span.end) },
    }));
  },
  columns() {
    const column = columnMaker<SpanRow>();
    return [
      column("id", "STRING", ({ id }) => id),
      column("word", "STRING", ({ text }) => text),
      column("in_source", "BOOLEAN", ({ presence }) => presence === "exact" || presence === "unread"),
      column("start", "INT32", ({ start }) => start),
      column("end", "INT32", ({ end }) => end),
      column("start_py", "INT32", ({ python }) => python.start),
      column("end_py", "INT32", ({ python }) => python.end),
      column("risk", "DOUBLE", ({ risk }) => risk),
      column("kind", "STRING", ({ kind }) => kind),
      column("presence", "STRING", ({ presence }) => presence),
      column("reason", "STRING", ({ reason }) => reason),
      column("sentence", "INT32", ({ evidence }) => evidence.sentence),
      column("sentence_text", "STRING", ({ evidence }) => evidence.text),
      column("instead", "STRING", ({ sourceSays, instead }) => sourceSays ?? instead.text),
    ];
  },
};
