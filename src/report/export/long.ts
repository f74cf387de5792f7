/** The long tables: a row for each score, for each sentence of each decision, and for each span to check. */
import type { SummaryRecord } from "../../record.js";
import { review, type ReviewedSpan } from "../../support/review.js";
import type { Span } from "../../text/span.js";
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
  pythonOffsets,
  wordsAt,
} from "./table.js";

/** A stretch of the source. */
export interface Stretch extends Span {
  text: string;
  python: Span;
}

function stretchesOf({ source }: SummaryRecord, spans: readonly Span[]): Stretch[] {
  const offset = pythonOffsets(source.text);
  return spans.map(({ start, end }) => ({
    start,
    end,
    text: source.text.slice(start, end),
    python: { start: offset(start), end: offset(end) },
  }));
}

/** The decision, and then the stretch of the source that the row is about. */
function commonColumns<Row extends DecisionRow & { stretch: Stretch }>(): Column<Row>[] {
  const column = columnMaker<Row>();
  return [
    ...TOKEN_COLUMNS,
    MODE_COLUMN,
    ...OFFSET_COLUMNS,
    ...DECISION_COLUMNS,
    column("source_start", "INT32", ({ stretch }) => stretch.start),
    column("source_end", "INT32", ({ stretch }) => stretch.end),
    column("source_start_py", "INT32", ({ stretch }) => stretch.python.start),
    column("source_end_py", "INT32", ({ stretch }) => stretch.python.end),
  ];
}

type ScoreRow = DecisionRow & {
  stretch: Stretch;
  method: string;
  position: number;
  sentence: number;
  sourceWord?: string;
  score: number;
};

export const scoreTable: ExportTable<ScoreRow> = {
  noun: "score",
  *rows(record) {
    const { text, tokens, sentences } = record.source;
    const [stretches, words] = [stretchesOf(record, tokens), wordsAt(text, tokens)];
    const sentenceOf = sentences.flatMap(({ tokens: [first, end] }, i) => Array<number>(end - first).fill(i));
    for (const row of decisionRows(record)) {
      for (const [method, scores] of Object.entries(row.decision.attribution ?? {})) {
        for (const [position, score] of scores.entries()) {
          if (score === null) continue;
          yield {
            ...row,
            method,
            position,
            score,
            stretch: stretches[position],
            sentence: sentenceOf[position],
            sourceWord: words[position]?.text,
          };
        }
      }
    }
  },
  columns() {
    const column = columnMaker<ScoreRow>();
    return [
      ...commonColumns<ScoreRow>(),
      column("position", "INT32", ({ position }) => position),
      column("sentence", "INT32", ({ sentence }) => sentence),
      column("source_token", "STRING", ({ stretch }) => stretch.text),
      column("source_word", "STRING", ({ sourceWord }) => sourceWord),
      column("method", "STRING", ({ method }) => method),
      column("score", "DOUBLE", ({ score }) => score),
    ];
  },
};

type SentenceRow = DecisionRow & { stretch: Stretch; sentence: number };

export const sentenceTable: ExportTable<SentenceRow> = {
  noun: "row",
  rows(record) {
    const stretches = stretchesOf(record, record.source.sentences);
    return decisionRows(record).flatMap((row) =>
      stretches.map((stretch, sentence) => ({ ...row, stretch, sentence })),
    );
  },
  columns({ methods }) {
    const column = columnMaker<SentenceRow>();
    return [
      ...commonColumns<SentenceRow>(),
      column("sentence", "INT32", ({ sentence }) => sentence),
      column("sentence_text", "STRING", ({ stretch }) => stretch.text),
      column("p_sent", "DOUBLE", ({ decision, sentence }) => decision.sentences[sentence]),
      ...methods.map((method) =>
        column(
          `${method}_score`,
          "DOUBLE",
          ({ decision, sentence }) => decision.sentenceAttribution?.[method]?.[sentence],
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
