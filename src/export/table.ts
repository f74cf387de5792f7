/**
 * The types and columns that the `export` tables share. A table's columns depend only on the settings, so they are
 * known before any row is written.
 */
import { termsOf } from "../check/terms.js";
import type { Decision, Settings, SummaryRecord } from "../record/record.js";
import { overlapping, type Span } from "../text/span.js";
import { type Word, wordsOf } from "../text/words.js";

export type Cell = string | number | boolean | undefined;

export interface Column<Row> {
  name: string;
  type: "STRING" | "INT32" | "DOUBLE" | "BOOLEAN";
  cell: (row: Row) => Cell;
}

export interface ExportTable<Row> {
  /** The noun for one row, such as "decision" or "score". */
  noun: string;
  rows(record: SummaryRecord, options: { top?: number }): Iterable<Row>;
  columns(settings: Settings): Column<Row>[];
}

export const columnMaker =
  <Row>() =>
  (name: string, type: Column<Row>["type"], cell: Column<Row>["cell"]): Column<Row> => ({ name, type, cell });

/**
 * Returns a function that converts a JavaScript offset in `text` to a Python offset. JavaScript counts a character
 * beyond U+FFFF twice, and Python counts it once.
 */
export function pythonOffsets(text: string): (offset: number) => number {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  if (pairs.length === 0) return (offset) => offset;
  const pairsBefore = new Int32Array(text.length + 1);
  pairs.forEach((index, i) => pairsBefore.fill(i + 1, index + 1, (pairs[i + 1] ?? text.length) + 1));
  return (offset) => offset - pairsBefore[offset];
}

/** Adapts columns that read a `Part` to rows that contain a `Part`. */
export function columnsOfPart<Row, Part>(partOf: (row: Row) => Part, columns: Column<Part>[]): Column<Row>[] {
  return columns.map((column) => ({ ...column, cell: (row) => column.cell(partOf(row)) }));
}

/** A span of a text, with both its JavaScript offsets and its Python offsets. */
export interface ExportedSpan extends Span {
  text: string;
  python: Span;
}

export function exportedSpansOf(text: string, spans: readonly Span[]): ExportedSpan[] {
  const offset = pythonOffsets(text);
  return spans.map(({ start, end }) => ({
    start,
    end,
    text: text.slice(start, end),
    python: { start: offset(start), end: offset(end) },
  }));
}

export function offsetColumns(prefix = ""): Column<ExportedSpan>[] {
  const column = columnMaker<ExportedSpan>();
  return [
    column(`${prefix}start`, "INT32", ({ start }) => start),
    column(`${prefix}end`, "INT32", ({ end }) => end),
    column(`${prefix}start_py`, "INT32", ({ python }) => python.start),
    column(`${prefix}end_py`, "INT32", ({ python }) => python.end),
  ];
}

/** The word that a token belongs to. Punctuation has an index, but no text. */
export interface WordOfToken {
  index: number;
  text?: string;
}

export function wordOfEachToken(text: string, words: readonly Word[]): WordOfToken[] {
  return words.flatMap(({ start, end, tokens }, index) => {
    const wordText = text.slice(start, end).trim();
    const word = { index, text: /[\p{L}\p{N}]/u.test(wordText) ? wordText : undefined };
    return Array<WordOfToken>(tokens[1] - tokens[0]).fill(word);
  });
}

/**
 * Returns, for each word of the summary, whether the source contains the word. The value is undefined for punctuation.
 */
export function inSource(
  { source, summary }: SummaryRecord,
  words: readonly Word[],
): (boolean | undefined)[] {
  const known = new Set(termsOf(source.text).map(({ key }) => key));
  const terms = termsOf(summary.text);
  return words.map((word) => {
    const term = terms[overlapping(terms, word)[0]];
    return term && known.has(term.key);
  });
}

export interface DecisionRow {
  record: SummaryRecord;
  decision: Decision;
  index: number;
  word: WordOfToken;
  inSource?: boolean;
  python: Span;
}

export function decisionRows(record: SummaryRecord): DecisionRow[] {
  const { summary, decisions } = record;
  const words = wordsOf(summary.text, decisions);
  const [found, spans] = [inSource(record, words), exportedSpansOf(summary.text, decisions)];
  return wordOfEachToken(summary.text, words).map((word, index) => ({
    record,
    decision: decisions[index],
    index,
    word,
    inSource: found[word.index],
    python: spans[index].python,
  }));
}

const column = columnMaker<DecisionRow>();

export const TOKEN_COLUMNS = [
  column("id", "STRING", ({ record }) => record.id),
  column("decision", "INT32", ({ index }) => index),
  column("token", "STRING", ({ decision }) => decision.text),
];

export const OFFSET_COLUMNS = [
  column("start", "INT32", ({ decision }) => decision.start),
  column("end", "INT32", ({ decision }) => decision.end),
];

export const MODE_COLUMN = column("mode", "STRING", ({ decision }) => decision.mode);

export const DECISION_COLUMNS = [
  column("word", "STRING", ({ word }) => word.text),
  column("in_source", "BOOLEAN", ({ inSource }) => inSource),
  column("start_py", "INT32", ({ python }) => python.start),
  column("end_py", "INT32", ({ python }) => python.end),
  column("word_index", "INT32", ({ word }) => word.index),
];
