/** Text as a figure: an article lit by one decision's scores, and a summary coloured by mode. For the page and for files. */
import stringWidth from "string-width";
import { tellingToken } from "../../ablation/regions.js";
import type { Mode } from "../../record.js";
import { printable } from "../../text/printable.js";
import type { Span } from "../../text/span.js";
import { wordsOf } from "../../text/words.js";
import { MODE_GUIDE } from "../wording.js";
import { MODE_COLOURS } from "./palette.js";

/** A word with its leading space, on a colour. */
interface Run {
  text: string;
  colour?: string;
  strength?: number;
  /** The dashes of an underline, which says the same without colour. */
  underline?: string;
}

// A font of one width lets lines be laid out with no browser to measure them.
const [CELL, LINE, MARGIN, COLUMNS] = [7.2, 20, 8, 80];
const [FOR, AGAINST] = ["#ffb92e", "#8fa6ff"];
const UNDERLINES: Record<Mode, string | undefined> = {
  CTX: "1 0",
  LM: "1 2",
  PT: "5 2",
  FT: "7 2 1 2",
  OTHER: undefined,
};

/** `words` are the article's, and `token` is the decision at the end of `before`. */
export function heatMap(
  words: readonly string[],
  scores: readonly (number | null)[],
  about: { before: string; token: string; method: string },
): string {
  const largest = scores.reduce<number>((most, score) => Math.max(most, Math.abs(score ?? 0)), 0);
  const lit = (text: string, score: number): Run => ({
    text,
    colour: score < 0 ? AGAINST : FOR,
    strength: Math.abs(score) / (largest || 1),
    underline: score < -0.1 * largest ? "1 2" : undefined,
  });
  const before = about.before.split(/(?=\s)/).slice(-12);
  const scale = largest.toPrecision(2);
  return sheet([
    [
      ...before.map((text) => ({ text })),
      { text: about.token.replace(/\S.*/s, "[$&]"), colour: "#000", strength: 0.12 },
    ],
    words.map((word, i) => lit(word, scores[i] ?? 0)),
    [
      { text: `${about.method}:` },
      lit(` +${scale} for the token`, largest),
      lit(` −${scale} against it`, -largest),
    ],
  ]);
}

export function modeFigure(text: string, decisions: readonly (Span & { mode: Mode })[]): string {
  const inMode = (text: string, mode: Mode): Run => ({
    text,
    colour: MODE_COLOURS[mode],
    strength: 0.25,
    underline: UNDERLINES[mode],
  });
  return sheet([
    wordsOf(text, decisions).map(({ start, end, tokens }) =>
      inMode(text.slice(start, end), tellingToken(decisions.slice(...tokens)).mode),
    ),
    Object.entries(MODE_GUIDE).map(([mode, { name }]) =>
      inMode(` ${mode}: ${name.toLowerCase()}`, mode as Mode),
    ),
  ]);
}

const escaped = (text: string): string =>
  text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const at = (value: number): number => Number(value.toFixed(1));

/** Paragraphs, wrapped. A line breaks before a space, or else where it is full. */
function sheet(paragraphs: Run[][]): string {
  const elements: string[] = [];
  let line = 0;
  for (const runs of paragraphs) {
    let column = 0;
    runs.forEach(({ text: whole, colour, strength, underline }, i) => {
      const glued = runs
        .slice(i + 1, i + 4)
        .map(({ text }) => text)
        .join("")
        .split(/\s/)[0];
      const spaced = /^\s/.test(whole);
      if (column > 0 && (whole.includes("\n") || (spaced && column + stringWidth(whole + glued) > COLUMNS)))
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
        elements.push(`<text x="${x}" y="${y + 12}" textLength="${width}">${escaped(text)}</text>`);
        column += cells;
      }
    });
    line += 1.5;
  }
  const [width, height] = [2 * MARGIN + CELL * COLUMNS, 2 * MARGIN + LINE * (line - 0.5)];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="12">
<rect width="100%" height="100%" fill="white"/>
${elements.join("\n")}
</svg>
`;
}
