/** What the tables of `export` have in common. Their columns follow from the settings, so they are known at the start. */
import type { Decision, Settings, SummaryRecord } from "../../record.js";
import { termsOf } from "../../support/terms.js";
import { overlaps, type Span } from "../../text/span.js";
import { type Tag, tagsOf } from "../../text/tags.js";

export type Cell = string | number | boolean | undefined;

export interface Column<Row> {
  name: string;
  type: "STRING" | "INT32" | "DOUBLE" | "BOOLEAN";
  cell: (row: Row) => Cell;
}

export interface ExportTable<Row> {
  /** What one row is. */
  noun: string;
  rows(record: SummaryRecord): Iterable<Row>;
  columns(settings: Settings): Column<Row>[];
}

export const columnMaker =
  <Row>() =>
  (name: string, type: Column<Row>["type"], cell: Column<Row>["cell"]): Column<Row> => ({ name, type, cell });

/** JavaScript counts a character beyond U+FFFF twice, and Python once. */
export function pythonOffsets(text: string): (offset: number) => number {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  return (offset) => offset - 1 - pairs.findLastIndex((index) => index < offset);
}

/** The word that each token is part of, which for punctuation is none. */
export function wordsAt(
  text: string,
  tokens: readonly Span[],
): (ReturnType<typeof termsOf>[number] | undefined)[] {
  const terms = termsOf(text);
  let next = 0;
  return tokens.map((token) => {
    while (next < terms.length && terms[next].end <= token.start) next++;
    return terms[next] && overlaps(terms[next], token) ? terms[next] : undefined;
  });
}

export interface DecisionRow {
  record: SummaryRecord;
  decision: Decision;
  index: number;
  tag: Tag;
  word?: string;
  inSource?: boolean;
  python: Span;
}

export function decisionRows(record: SummaryRecord): DecisionRow[] {
  const { source, summary, decisions } = record;
  const words = wordsAt(summary.text, decisions);
  const known = new Set(termsOf(source.text).map(({ key }) => key));
  const offset = pythonOffsets(summary.text);
  return tagsOf(record).map((tag, index) => {
    const [decision, word] = [decisions[index], words[index]];
    const python = { start: offset(decision.start), end: offset(decision.end) };
    return { record, decision, index, tag, word: word?.text, inSource: word && known.has(word.key), python };
  });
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
  column("word", "STRING", ({ word }) => word),
  column("in_source", "BOOLEAN", ({ inSource }) => inSource),
  column("start_py", "INT32", ({ python }) => python.start),
  column("end_py", "INT32", ({ python }) => python.end),
];
