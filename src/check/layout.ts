/** A source's sentences, each with what gives it its meaning: its headings, its table's header, its speaker. */
import { clean, type SplitText } from "../text/source.js";
import type { Span } from "../text/span.js";

/** A sentence, a piece of a very long one, a heading or a table's row. */
export interface EvidenceUnit extends Span {
  /** As a judge should read it: a heading ends in a colon, and a row's cells have the names of their columns. */
  reading: string;
  /** The headings above it, and its table's header. These and the next are places among the source's units. */
  headings: number[];
  /** The answer to its question, or the question that it answers. */
  partner?: number;
  /** The name and colon that open its turn of a dialogue, if an earlier unit has them. */
  speaker?: string;
  role?: "heading" | "header";
}

/** Up to the last blank in 600 characters, which is more than nearly any sentence has. */
const PIECE = /\S[^]{0,599}(?=\s|$)|\S{1,600}/gu;
/** Lines that stand alone, wherever the sentences end: a Markdown heading, and a row with bars or tabs. */
const OWN_LINE = /^(?: {0,3}#{1,6} .*|[^|\n]*\|[^|\n]+\|.*|[^\t\n]+\t.*)$/gm;
const FIELD = /(?<=\n)[ \t]{0,8}(?:[-*•] |\d{1,3}[.)] |\p{Lu}[^:\n]{0,40}: )/gu;
const SPEAKER = /^\p{Lu}[^\s:]{0,24}(?: [^\s:]{1,24}){0,2} ?:(?=\s)/u;
const TITLE = /^[*_]{0,2}[\p{Lu}\d](?:[^\s:]+ ){0,7}[^\s:]*[\p{L}\d)]:?[*_]{0,2}:?$/u;
/** Below every level of Markdown's. */
const PLAIN_LEVEL = 7;

export function* unitsOf(source: SplitText): Generator<EvidenceUnit> {
  const spans = unitSpansOf(source);
  let headings: { level: number; unit: number }[] = [];
  let table: { header: number; columns: string[] } | undefined;
  let speaker: string | undefined;
  let asked = false;

  for (const [index, span] of spans.entries()) {
    const raw = source.text.slice(span.start, span.end);
    const text = clean(raw);
    const cells = cellsOf(raw);
    const level = cells || index === spans.length - 1 ? 0 : levelOf(text);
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
      // A first row with a bare number in it is more likely data. It is read as it stands, like the rest then.
      if (next?.length === cells.length && !cells.some((cell) => /^\p{Sc}\d|^[\d.,]{1,3}%?$/u.test(cell))) {
        table = { header: index, columns: cells };
        unit.role = "header";
      }
    }

    const opening = SPEAKER.exec(text)?.[0];
    const startsLine = /\n\s*$/.test(source.text.slice(spans[index - 1]?.end ?? 0, span.start));
    if (opening || startsLine) speaker = opening;
    else unit.speaker = speaker;
    if (asked) unit.partner = index - 1;
    asked = text.endsWith("?") && index + 1 < spans.length;
    if (asked) unit.partner = index + 1;
    yield unit;
  }
}

/** The sentences, cut where a line of its own starts or ends. Rules and other bare markup are left out. */
function unitSpansOf({ text, sentences }: SplitText): Span[] {
  const cuts = new Uint8Array(text.length + 1);
  for (const { start, end } of sentences) cuts[start] = cuts[end] = 1;
  for (const { index } of text.matchAll(FIELD)) cuts[index] = 1;
  for (const { 0: line, index } of text.matchAll(OWN_LINE)) {
    if (line.length > 600) continue;
    cuts.fill(0, index, index + line.length);
    cuts[index] = cuts[index + line.length] = 1;
  }
  const spans: Span[] = [];
  for (let start = 0, end; (end = cuts.indexOf(1, start + 1)) > 0; start = end) {
    for (const { 0: piece, index } of text.slice(start, end).matchAll(PIECE)) {
      if (/[\p{L}\p{N}]/u.test(piece))
        spans.push({ start: start + index, end: start + index + piece.trimEnd().length });
    }
  }
  return spans;
}

function levelOf(text: string): number {
  return /^#{1,6}(?= )/.exec(text)?.[0].length ?? (TITLE.test(text) ? PLAIN_LEVEL : 0);
}

/** The cells of a table's row, if the line is one. */
export function cellsOf(line: string): string[] | undefined {
  if (/^\|.*\|$|^[^|]+\|[^|]+\|[^|]/.test(line))
    return line
      .replace(/^\||\|$/g, "")
      .split("|")
      .map(clean);
  return /^[^\t\n]{1,60}(?:\t[^\t\n]{0,200})+$/.test(line) ? line.split("\t").map(clean) : undefined;
}
