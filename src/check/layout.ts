/** Splits a source into evidence units, and links each unit to its context: headings, table header and speaker. */
import { clean, type SplitText } from "../text/source.js";
import type { Span } from "../text/span.js";
import { jsonRecordsOf, recordReading } from "./json-records.js";
import { SPACED_NUMBER, withUsualNumbers } from "./terms.js";

/** A sentence, a chunk of a very long sentence, a heading, a table row or a record in JSON. */
export interface EvidenceUnit extends Span {
  /**
   * The text that the judge reads. A heading ends in a colon, and a row's cells are prefixed with their column names.
   */
  reading: string;
  /** The indices, among the source's units, of the headings above this unit and of its table's header. */
  headings: number[];
  /** The index of the unit that answers this question, or of the question that this unit answers. */
  partner?: number;
  /** The speaker's name and colon, if an earlier unit opened this turn of a dialogue. */
  speaker?: string;
  role?: "heading" | "header";
  isRecord?: true;
}

/** Matches up to 600 characters, ending at whitespace if possible. Nearly every sentence is shorter than that. */
const CHUNK = /\S[^]{0,599}(?=\s|$)|\S{1,600}/gu;
/** Matches a line that is a unit regardless of sentence boundaries: a Markdown heading, or a row with bars or tabs. */
const STANDALONE_LINE = /^(?: {0,3}#{1,6} |[^|]*\|[^|]+\||[^\t]+\t)/;
const MAX_STANDALONE_CHARACTERS = 600;
const ITEM_OR_FIELD_START = /(?<=\n)[ \t]{0,8}(?:[-*•] |\d{1,3}[.)] |\p{Lu}[^:\n]{0,40}: )/gu;
const SPEAKER = /^\p{Lu}[^\s:]{0,24}(?: [^\s:]{1,24}){0,2} ?:(?=\s)/u;
const TITLE = /^[*_]{0,2}[\p{Lu}\d](?:[^\s:]+ ){0,7}[^\s:]*[\p{L}\d)]:?[*_]{0,2}:?$/u;
/** Matches the name of a list of records, such as `{"orders": [`. */
const LIST_OPENING = /^\W*"[^"]*" ?: ?\[$/;
/** A plain-text heading ranks below all six levels of Markdown heading. */
const PLAIN_HEADING_LEVEL = 7;

export function* unitsOf(source: SplitText): Generator<EvidenceUnit> {
  const records = new Map(jsonRecordsOf(source.text).map(({ start, end }) => [start, end]));
  const spans = unitSpansOf(source, records);
  let headings: { level: number; unit: number }[] = [];
  let table: { header: number; columns: string[] } | undefined;
  let speaker: string | undefined;
  let afterQuestion = false;

  for (const [index, span] of spans.entries()) {
    const raw = source.text.slice(span.start, span.end);
    const text = withUsualNumbers(clean(raw));
    if (records.has(span.start)) {
      yield { ...span, reading: recordReading(text), headings: [], isRecord: true };
      continue;
    }
    if (records.size > 0 && LIST_OPENING.test(text)) {
      yield {
        ...span,
        reading: `${recordReading(text).replace(/\W+$/, "")}:`,
        headings: [],
        role: "heading",
      };
      continue;
    }
    const cells = cellsOf(raw);
    const level = cells || index === spans.length - 1 ? 0 : headingLevelOf(text);
    if (level) headings = headings.filter((heading) => heading.level < level);
    if (!cells || cells.length !== table?.columns.length) table = undefined;

    const unit: EvidenceUnit = { ...span, reading: text, headings: headings.map(({ unit }) => unit) };
    if (level) {
      headings.push({ level, unit: index });
      Object.assign(unit, { role: "heading", reading: `${text.replace(/^[#*_ ]+|[#*_: ]+$/g, "")}:` });
    } else if (cells && table) {
      const { header, columns } = table;
      unit.headings.push(header);
      unit.reading = `${cells.map((cell, i) => (columns[i] ? `${columns[i]}: ${cell}` : cell)).join(", ")}.`;
    } else if (cells) {
      const next =
        spans[index + 1] && cellsOf(source.text.slice(spans[index + 1].start, spans[index + 1].end));
      // A first row that holds a bare number is more likely data than a header. Such a row is read without column
      // names, as are the other rows of a table with no header.
      if (next?.length === cells.length && !cells.some((cell) => /^\p{Sc}\d|^[\d.,]{1,3}%?$/u.test(cell))) {
        table = { header: index, columns: cells };
        unit.role = "header";
      }
    }

    const opening = SPEAKER.exec(text)?.[0];
    const startsLine = endsInLineBreak(source.text.slice(spans[index - 1]?.end ?? 0, span.start));
    if (opening || startsLine) speaker = opening;
    else unit.speaker = speaker;
    if (afterQuestion) unit.partner = index - 1;
    afterQuestion = text.endsWith("?") && index + 1 < spans.length;
    if (afterQuestion) unit.partner = index + 1;
    yield unit;
  }
}

/**
 * Returns the sentences' spans, also split at standalone lines, list items and fields. Spans with no letter or digit,
 * such as horizontal rules, are left out.
 */
function unitSpansOf({ text, sentences }: SplitText, records: Map<number, number>): Span[] {
  const cuts = new Uint8Array(text.length + 1);
  for (const { start, end } of sentences) cuts[start] = cuts[end] = 1;
  for (const { index } of text.matchAll(ITEM_OR_FIELD_START)) cuts[index] = 1;
  for (const { 0: line, index } of text.matchAll(/.+/g)) {
    if (line.length > MAX_STANDALONE_CHARACTERS || !STANDALONE_LINE.test(line)) continue;
    cuts.fill(0, index, index + line.length);
    cuts[index] = cuts[index + line.length] = 1;
  }
  for (const { 0: number, index } of text.matchAll(SPACED_NUMBER))
    cuts.fill(0, index + 1, index + number.length);
  for (const [start, end] of records) {
    cuts.fill(0, start, end);
    cuts[start] = cuts[end] = 1;
  }
  const spans: Span[] = [];
  for (let start = 0, end; (end = cuts.indexOf(1, start + 1)) > 0; start = end) {
    if (records.has(start)) {
      spans.push({ start, end });
      continue;
    }
    for (const { 0: piece, index } of text.slice(start, end).matchAll(CHUNK)) {
      if (/[\p{L}\p{N}]/u.test(piece))
        spans.push({ start: start + index, end: start + index + piece.trimEnd().length });
    }
  }
  return spans;
}

const endsInLineBreak = (gap: string): boolean => gap.includes("\n", gap.trimEnd().length);

function headingLevelOf(text: string): number {
  return /^#{1,6}(?= )/.exec(text)?.[0].length ?? (TITLE.test(text) ? PLAIN_HEADING_LEVEL : 0);
}

/** Returns the line's cells, or undefined if the line is not a table row. */
export function cellsOf(line: string): string[] | undefined {
  if (/^\|.*\|$|^[^|]+\|[^|]+\|[^|]/.test(line))
    return line
      .replace(/^\||\|$/g, "")
      .split("|")
      .map(clean);
  return /^[^\t\n]{1,60}(?:\t[^\t\n]{0,200})+$/.test(line) ? line.split("\t").map(clean) : undefined;
}
