/**
 * Renders a summary with each word's mode marked beneath it. The summary's own line breaks and indentation
 * are kept.
 */
import stringWidth from "string-width";
import { tellingToken } from "../../ablation/regions.js";
import type { SummaryRecord } from "../../record/record.js";
import { printable } from "../../text/printable.js";
import { overlaps, type Span } from "../../text/span.js";
import type { Word } from "../../text/words.js";
import { type ModeLabel, modeLabel, LABELS, paint, type Style } from "./paint.js";

/** The mark that is printed beneath a word to check. */
export const FLAG = "^";

interface PaintedText {
  text: string;
  label: ModeLabel;
  flagged: boolean;
}

export function renderSummary(record: SummaryRecord, words: Word[], flags: Span[], style: Style): string[] {
  const marks = ({ text, label }: PaintedText): string =>
    text.replace(/\S+/g, (word) => LABELS[label].mark.repeat(stringWidth(word)));
  const flag = ({ text, flagged }: PaintedText): string =>
    text.replace(/\S+/g, (word) => (flagged ? FLAG : " ").repeat(stringWidth(word)));
  return paragraphsOf(record, words, flags).flatMap((paragraph) => {
    if (paragraph.every(({ text }) => !text.trim())) return "";
    return wrapped(paragraph, style.width - 2).flatMap((line) => [
      `  ${line.map(({ text, label }) => paint(text, label, style)).join("")}`,
      `  ${line.map((piece) => paint(marks(piece), piece.label, style)).join("")}`,
      ...(line.some(({ flagged }) => flagged)
        ? [`  ${paint(line.map(flag).join("").trimEnd(), "red", style)}`]
        : []),
    ]);
  });
}

/** Groups the words into paragraphs at the summary's own line breaks. */
function paragraphsOf({ summary, decisions }: SummaryRecord, words: Word[], flags: Span[]): PaintedText[][] {
  const paragraphs: PaintedText[][] = [[]];
  for (const { start, end, tokens } of words) {
    const label = modeLabel(tellingToken(decisions.slice(...tokens)));
    const flagged = flags.some((flag) => overlaps(flag, { start, end }));
    const word = summary.text.slice(start, end);
    (start === 0 ? word.trimStart() : word).split("\n").forEach((text, i) => {
      if (i > 0) paragraphs.push([]);
      if (text) paragraphs.at(-1)!.push({ text: printable(text), label, flagged });
    });
  }
  return paragraphs;
}

/** Wraps a paragraph into lines. A line breaks only before a space. */
function wrapped(pieces: PaintedText[], width: number): PaintedText[][] {
  const unbroken: PaintedText[][] = [];
  for (const piece of pieces) {
    if (unbroken.length === 0 || piece.text.startsWith(" ")) unbroken.push([]);
    unbroken.at(-1)!.push(piece);
  }

  const widthOf = (run: PaintedText[]): number => stringWidth(run.map(({ text }) => text).join(""));
  const lines: PaintedText[][] = [[]];
  for (const run of unbroken) {
    const line = lines.at(-1)!;
    if (line.length === 0 || widthOf([...line, ...run]) <= width) line.push(...run);
    else lines.push(run.with(0, { ...run[0], text: run[0].text.trimStart() }));
  }
  return lines;
}
