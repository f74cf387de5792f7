/** The summary's words by the source's. For the page and for files. */
import stringWidth from "string-width";
import { ranking } from "../../attribution/scores.js";
import { visible } from "../../text/printable.js";
import type { Word } from "../../text/words.js";
import type { EmbeddedDocument } from "../html/embedded.js";
import { scoreLabel } from "../wording.js";
import { type Heat, heatByMethod, heatByProbing, strengthOf } from "./heat.js";
import { AGAINST, FOR } from "./palette.js";
import { at, escaped, svgFile } from "./sheet.js";

interface MatrixRow {
  /** The word's place in the summary. */
  index: number;
  label: string;
  heat: Heat;
}

interface MatrixColumn {
  /** The source word whose scores it shows. */
  word: number;
  sentence: number;
  text: string;
  labelled: boolean;
  x: number;
  width: number;
}

/** In pixels: a character at the font's size, a cell's side, and the room that all the unlabelled columns share. */
const [CHARACTER, CELL, MARGIN, UNLABELLED_ROOM] = [6.6, 13, 8, 240];
/** A source with more words has labels only for those that matter most, or the figure would be metres wide. */
const MOST_LABELS = 90;
/** The strengths from which a cell is drawn, and from which it earns its column a label. */
const [FAINT, CLEAR] = [0.04, 0.25];

/** With no method, the columns are sentences, lit by their gain in P_sent. Undefined if no word has scores. */
export function matrixFigure(
  document: EmbeddedDocument,
  summary: string,
  words: Word[],
  method?: string,
): string | undefined {
  const scored = words.flatMap(({ start, end, tokens }, index): MatrixRow[] => {
    const heat =
      method === undefined ? heatByProbing(document, tokens) : heatByMethod(document, tokens, method);
    if (!heat) return [];
    const label =
      shortened(visible(summary.slice(start, end)), 20) + (heat.scoredTokens < heat.tokens ? "*" : "");
    return [{ index, label, heat }];
  });
  if (scored.length === 0) return undefined;

  const { kind, name } = scored[0].heat;
  // A word that owes the source next to nothing has only noise, which its own scale would light in full.
  const scales = scored.map(({ heat }) => heat.scale).sort((a, b) => a - b);
  const floor = scales[Math.floor(scales.length / 2)] / 4;
  const rows = scored.map((row) => ({
    ...row,
    heat: { ...row.heat, scale: Math.max(floor, row.heat.scale) },
  }));
  const columns = kind === "sentences" ? sentenceColumns(document) : wordColumns(document, rows);
  const roomFor = (texts: string[]): number =>
    CHARACTER * Math.max(0, ...texts.map((text) => stringWidth(text)));
  const left = 2 * MARGIN + roomFor(rows.map(({ label }) => label));
  const top = MARGIN + CELL + roomFor(columns.filter(({ labelled }) => labelled).map(({ text }) => text));
  const [width, height] = [columns.at(-1)!.x + columns.at(-1)!.width, CELL * rows.length];

  const notes = [
    `${name}: amber speaks for the summary's word, and blue against it.`,
    kind === "order"
      ? "The light fades down each row's ranking."
      : "The number at a row's end is the score that is fully lit in it.",
    kind !== "sentences" && "The source's sentences are numbered along the top.",
    columns.some(({ labelled }) => !labelled) && "The thin columns are the source's other words.",
    rows.some(({ heat }) => heat.scores.includes(null)) && "Grey is where the method did not look.",
    rows.some(({ heat }) => heat.scoredTokens < heat.tokens) &&
      "*: only some of the word's tokens were scored.",
    rows.length < words.length &&
      `${words.length - rows.length} of the summary's ${words.length} words have no scores, and no row.`,
  ].filter((note) => note !== false);
  const labels = rows.map(
    ({ index, label }, i) =>
      `<text data-word="${index}" x="${at(left - MARGIN)}" y="${at(top + CELL * i + 10)}">${escaped(label)}</text>`,
  );
  return svgFile(
    Math.max(left + width + 9 * CHARACTER, MARGIN + roomFor(notes)) + MARGIN,
    top + height + CELL * (notes.length + 1) + MARGIN,
    11,
    [
      `<g transform="translate(${at(left)},${at(top)})">`,
      ...columnHeads(columns, height, kind !== "sentences"),
      ...rows.map((row, i) => drawRow(row, columns, CELL * i, width)),
      "</g>",
      // Last, so that a page can keep them in view over the cells.
      `<g class="labels" text-anchor="end"><rect class="paper" width="${at(left - 1)}" height="${at(top + height)}" fill="white"/>`,
      ...labels,
      "</g>",
      ...notes.map(
        (note, i) => `<text x="${MARGIN}" y="${at(top + height + CELL * (i + 1.7))}">${escaped(note)}</text>`,
      ),
    ],
  );
}

function sentenceColumns({ words, sentences }: EmbeddedDocument): MatrixColumn[] {
  const columns = sentences.flatMap(({ words: [first, end] }, sentence) => {
    const text = shortened(`${sentence + 1}. ${words.slice(first, end).join("").trim()}`, 32);
    return first < end ? [{ word: first, sentence, text, labelled: true }] : [];
  });
  return laidOut(columns, 2 * CELL);
}

function wordColumns({ words, sentences }: EmbeddedDocument, rows: MatrixRow[]): MatrixColumn[] {
  const peaks = words.map((_, i) =>
    Math.max(...rows.map(({ heat }) => Math.abs(strengthOf(heat, heat.scores[i])))),
  );
  const best = ranking(peaks).filter((i) => peaks[i] >= CLEAR);
  const labelled = new Set(
    words.length <= MOST_LABELS ? words.keys() : best.slice(0, Math.max(MOST_LABELS, rows.length)),
  );
  const columns = sentences.flatMap(({ words: [first, end] }, sentence) =>
    words.slice(first, end).map((text, k) => ({
      word: first + k,
      sentence,
      text: shortened(visible(text), 16),
      labelled: labelled.has(first + k),
    })),
  );
  return laidOut(columns, CELL);
}

function laidOut(columns: Omit<MatrixColumn, "x" | "width">[], labelledWidth: number): MatrixColumn[] {
  const thin = Math.min(3, UNLABELLED_ROOM / columns.filter(({ labelled }) => !labelled).length);
  let end = 0;
  return columns.map((column) => {
    const [x, width] = [end, column.labelled ? labelledWidth : thin];
    end += width;
    return { ...column, x, width };
  });
}

/** The columns' labels, and a line where each sentence starts, with its number if that fits. */
function columnHeads(columns: MatrixColumn[], height: number, numbered: boolean): string[] {
  const starts = columns.filter(({ sentence }, i) => sentence !== columns[i - 1]?.sentence);
  const labels = columns
    .filter(({ labelled }) => labelled)
    .map(
      ({ x, width, text }) =>
        `<text transform="translate(${at(x + width / 2 + 4)},${-CELL - 2}) rotate(-90)">${escaped(text)}</text>`,
    );
  const numbers = starts
    .filter(({ x }, i) => numbered && (starts[i + 1]?.x ?? Infinity) - x >= CELL)
    .map(
      ({ x, sentence }) =>
        `<text x="${at(x + 1.5)}" y="-3" font-size="9" opacity="0.6">${sentence + 1}</text>`,
    );
  const lines = starts.map(({ x }) => `M${at(x)} ${2 - CELL}V${height}`).join("");
  return [
    ...labels,
    ...numbers,
    `<path d="${lines}" stroke="currentColor" stroke-opacity="0.2" stroke-width="0.6"/>`,
  ];
}

function drawRow(
  { index, label, heat }: MatrixRow,
  columns: MatrixColumn[],
  y: number,
  width: number,
): string {
  const { kind, scores, scale } = heat;
  const cells = columns.flatMap(({ word, text, x, width }) => {
    const strength = strengthOf(heat, scores[word]);
    if (Math.abs(strength) < FAINT) return [];
    const paint = `fill="${strength < 0 ? AGAINST : FOR}" fill-opacity="${Math.abs(strength).toFixed(2)}"`;
    const title = escaped(`${label} ← ${text}: ${scoreLabel(kind, scores[word]!)}`);
    return `<rect x="${at(x)}" width="${at(Math.max(1, width))}" height="${CELL}" ${paint}><title>${title}</title></rect>`;
  });
  // One bar for each run of words that the method did not look at.
  const isUnscored = (i: number): boolean => i in columns && scores[columns[i].word] === null;
  const bars = columns.map(({ x, width }, i) =>
    isUnscored(i)
      ? (isUnscored(i - 1) ? "" : `M${at(x)} ${CELL / 2}`) + (isUnscored(i + 1) ? "" : `H${at(x + width)}`)
      : "",
  );
  return [
    `<g data-word="${index}" transform="translate(0,${y})">`,
    `<rect class="band" width="${at(width)}" height="${CELL}" fill-opacity="${(y / CELL) % 2 ? 0.04 : 0}"/>`,
    scores.includes(null)
      ? `<path d="${bars.join("")}" stroke="#888" stroke-opacity="0.3" stroke-width="${CELL}"/>`
      : "",
    ...cells,
    kind === "order"
      ? ""
      : `<text x="${at(width + 4)}" y="10" font-size="9" opacity="0.6">${scoreLabel(kind, scale, 2).replace("+", "")}</text>`,
    "</g>",
  ].join("");
}

function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}
