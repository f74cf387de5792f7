/**
 * Draws text as figures, for the page and for SVG files: an article highlighted for one word, and a summary
 * coloured by mode.
 */
import stringWidth from "string-width";
import { tellingToken } from "../../ablation/regions.js";
import { isWeak, strengthOf } from "../../attribution/strength.js";
import type { Mode } from "../../record/record.js";
import { printable } from "../../text/printable.js";
import type { Span } from "../../text/span.js";
import { wordsOf } from "../../text/words.js";
import type { EmbeddedDocument } from "../embedded.js";
import { MODE_GUIDE, partlyScored, scoreLabel, WEAK } from "../wording.js";
import { type Heat, sentenceScores } from "./heat.js";
import { AGAINST, FOR, MODE_COLOURS } from "./palette.js";
import { at, escapeXml, svgFile } from "./sheet.js";

/** A word with its leading space, and its background colour. */
interface ColouredWord {
  text: string;
  colour?: string;
  strength?: number;
  /** The dash pattern of an underline, which gives the same information without colour. */
  underline?: string;
  faded?: boolean;
}

const [CELL, LINE, MARGIN, COLUMNS] = [7.2, 20, 8, 80];
const UNDERLINES: Record<Mode, string | undefined> = {
  CTX: "1 0",
  LM: "1 2",
  PT: "5 2",
  FT: "7 2 1 2",
  OTHER: undefined,
};

/** Draws the article, highlighted for the span `stretch` of the summary. */
export function heatMap(document: EmbeddedDocument, heat: Heat, summary: string, stretch: Span): string {
  const { name, kind, scores, scale, scoredTokens, tokens } = heat;
  function highlighted(text: string, score: number | null): ColouredWord {
    const strength = strengthOf(heat, score);
    const underline = strength < -0.1 ? "1 2" : undefined;
    return {
      text,
      colour: strength < 0 ? AGAINST : FOR,
      strength: Math.abs(strength),
      underline,
      faded: score === null,
    };
  }
  const totals = kind === "sentences" ? sentenceScores(document, heat) : [];
  const article = document.sentences.flatMap(({ words: [first, end] }, i) => [
    ...document.words.slice(first, end).map((text, k) => highlighted(text, scores[first + k])),
    ...(Math.abs(strengthOf(heat, totals[i])) >= 0.005
      ? [{ text: ` [${scoreLabel(kind, totals[i]!, 2)}]` }]
      : []),
  ]);
  const ends = scores.some((score) => (score ?? 0) < 0) ? [scale, -scale] : [scale];
  const key =
    kind === "order"
      ? [highlighted(" rank 1", 0), highlighted(" rank 4", -3)]
      : ends.map((end) => highlighted(` ${scoreLabel(kind, end, 2)} ${end < 0 ? "against" : "for"} it`, end));
  const before = summary
    .slice(0, stretch.start)
    .split(/(?=\s)/)
    .slice(-12);
  return layOutParagraphs([
    [
      ...before.map((text) => ({ text })),
      {
        text: summary.slice(stretch.start, stretch.end).replace(/\S.*|$/s, "[$&]"),
        colour: "#000",
        strength: 0.12,
      },
    ],
    document.unread.text
      ? [...article, { text: " [The model did not read the rest.]", faded: true }]
      : article,
    [
      { text: `${name}:` },
      ...key,
      ...(isWeak(heat, scores) ? [{ text: ` (${WEAK})` }] : []),
      ...(scores.includes(null) ? [highlighted(" not scored", null)] : []),
      ...(scoredTokens < tokens ? [{ text: ` (${partlyScored(scoredTokens, tokens)})` }] : []),
    ],
  ]);
}

export function modeFigure(
  text: string,
  decisions: readonly (Span & { mode: Mode; probability: { empty: number } })[],
): string {
  const inMode = (text: string, mode: Mode): ColouredWord => ({
    text,
    colour: MODE_COLOURS[mode],
    strength: 0.25,
    underline: UNDERLINES[mode],
  });
  return layOutParagraphs([
    wordsOf(text, decisions).map(({ start, end, tokens }) =>
      inMode(text.slice(start, end), tellingToken(decisions.slice(...tokens)).mode),
    ),
    Object.entries(MODE_GUIDE).map(([mode, { name }]) =>
      inMode(` ${mode}: ${name.toLowerCase()}`, mode as Mode),
    ),
  ]);
}

/** Lays out wrapped paragraphs as SVG. A line breaks before a space, or else where it is full. */
function layOutParagraphs(paragraphs: ColouredWord[][]): string {
  const elements: string[] = [];
  let line = 0;
  for (const runs of paragraphs) {
    let column = 0;
    runs.forEach(({ text: whole, colour, strength, underline, faded }, i) => {
      const attachedText = runs
        .slice(i + 1, i + 4)
        .map(({ text }) => text)
        .join("")
        .split(/\s/)[0];
      const spaced = /^\s/.test(whole);
      if (
        column > 0 &&
        (whole.includes("\n") || (spaced && column + stringWidth(whole + attachedText) > COLUMNS))
      )
        [line, column] = [line + 1, 0];
      else if (column > 0 && spaced) column++;

      for (const [text] of printable(whole)
        .trim()
        .matchAll(/.{1,40}/gu)) {
        const cells = stringWidth(text);
        if (column + cells > COLUMNS) [line, column] = [line + 1, 0];
        const [x, y, width] = [MARGIN + CELL * column, MARGIN + LINE * line, CELL * cells].map(at);
        if (strength)
          elements.push(
            `<rect x="${x}" y="${y}" width="${width}" height="17" fill="${colour}" fill-opacity="${strength.toFixed(3)}"/>`,
          );
        if (underline)
          elements.push(
            `<path d="M${x} ${y + 16}h${width}" stroke="${colour}" stroke-width="1.5" stroke-dasharray="${underline}"/>`,
          );
        elements.push(
          `<text x="${x}" y="${y + 12}" textLength="${width}"${faded ? ' opacity="0.5"' : ""}>${escapeXml(text)}</text>`,
        );
        column += cells;
      }
    });
    line += 1.5;
  }
  return svgFile(2 * MARGIN + CELL * COLUMNS, 2 * MARGIN + LINE * (line - 0.5), 12, elements);
}
