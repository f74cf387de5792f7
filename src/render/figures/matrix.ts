/**
 * Draws the attribution matrix, with summary words as rows and source words as columns, for the page and for
 * SVG files.
 */
import stringWidth from "string-width";
import { ranking } from "../../attribution/scores.js";
import { CLEAR, strengthOf, strongest } from "../../attribution/strength.js";
import { visible } from "../../text/printable.js";
import type { Word } from "../../text/words.js";
import type { EmbeddedDocument } from "../embedded.js";
import { scoreLabel } from "../wording.js";
import { type Heat, heatByMethod, heatByProbing } from "./heat.js";
import { AGAINST, FOR } from "./palette.js";
import { at, escapeXml, svgFile } from "./sheet.js";

interface MatrixRow {
  /** The word's index in the summary. */
  index: number;
  label: string;
  heat: Heat;
}

interface MatrixColumn {
  /** The column's range of source words (end exclusive). A cell shows the strongest of their scores. */
  words: [number, number];
  sentence: number;
  /** The column's heading. A thin column has no label. */
  label?: string;
  x: number;
  width: number;
}

/**
 * Sizes in pixels: a character's width, a cell's side, the margin, and the total width of the unlabelled
 * columns.
 */
const [CHARACTER, CELL, MARGIN, UNLABELLED_WIDTH] = [6.6, 13, 8, 240];
/**
 * If a source has more words or sentences than this, only the most important get labels. Otherwise the figure
 * would be metres wide.
 */
const MAX_LABELS = 90;
/** A cell with a lower strength than this is not drawn. */
const MIN_STRENGTH = 0.04;
/**
 * Widths in pixels: the narrowest sentence that gets a dividing line, and one digit of a sentence's number.
 */
const [MIN_SENTENCE_WIDTH, DIGIT] = [4, 5.5];

/**
 * Draws the matrix, or returns undefined if no word has scores. Without a method, the columns are sentences,
 * coloured by their gain in P_sent.
 */
export function matrixFigure(
  document: EmbeddedDocument,
  summary: string,
  words: Word[],
  method?: string,
): string | undefined {
  const rows = words.flatMap(({ start, end, tokens }, index): MatrixRow[] => {
    const heat =
      method === undefined ? heatByProbing(document, tokens) : heatByMethod(document, tokens, method);
    if (!heat) return [];
    const label =
      shortened(visible(summary.slice(start, end)), 20) + (heat.scoredTokens < heat.tokens ? "*" : "");
    return [{ index, label, heat }];
  });
  if (rows.length === 0) return undefined;

  const { kind, name } = rows[0].heat;
  const units = kind === "sentences" ? sentenceUnits(document) : wordUnits(document);
  const columns = columnsOf(units, rows, kind === "sentences" ? 2 * CELL : CELL);
  const names = units.flatMap(({ words: [first, end], label }) => Array<string>(end - first).fill(label));
  const widthOfLongest = (texts: string[]): number =>
    CHARACTER * Math.max(0, ...texts.map((text) => stringWidth(text)));
  const left = 2 * MARGIN + widthOfLongest(rows.map(({ label }) => label));
  const top = MARGIN + CELL + widthOfLongest(columns.flatMap(({ label }) => label ?? []));
  const [width, height] = [columns.at(-1)!.x + columns.at(-1)!.width, CELL * rows.length];

  const notes = [
    `${name}: amber supports the summary's word, and blue counts against it.`,
    kind === "order"
      ? "In each row, words with a lower rank are fainter."
      : "The number at a row's end is the score drawn in full colour.",
    kind !== "sentences" && "The source's sentences are numbered along the top.",
    columns.some(({ label }) => label === undefined) &&
      `The thin columns are the source's other ${kind === "sentences" ? "sentences" : "words"}.`,
    rows.some(({ heat }) => heat.scores.includes(null)) && "Grey marks text that the method did not score.",
    rows.some(({ heat }) => heat.scoredTokens < heat.tokens) &&
      "*: only some of the word's tokens were scored.",
    rows.length < words.length &&
      `${words.length - rows.length} of the summary's ${words.length} words have no scores, and no row.`,
  ].filter((note) => note !== false);
  const labels = rows.map(
    ({ index, label }, i) =>
      `<text data-word="${index}" x="${at(left - MARGIN)}" y="${at(top + CELL * i + 10)}">${escapeXml(label)}</text>`,
  );
  return svgFile(
    Math.max(left + width + 9 * CHARACTER, MARGIN + widthOfLongest(notes)) + MARGIN,
    top + height + CELL * (notes.length + 1) + MARGIN,
    11,
    [
      `<g transform="translate(${at(left)},${at(top)})">`,
      ...columnHeads(columns, height, kind !== "sentences"),
      ...rows.map((row, i) => drawRow(row, columns, CELL * i, names)),
      "</g>",
      // The row labels come last, so that a page can keep them in view on top of the cells.
      `<g class="labels" text-anchor="end"><rect class="paper" width="${at(left - 1)}" height="${at(top + height)}" fill="white"/>`,
      ...labels,
      "</g>",
      ...notes.map(
        (note, i) =>
          `<text x="${MARGIN}" y="${at(top + height + CELL * (i + 1.7))}">${escapeXml(note)}</text>`,
      ),
    ],
  );
}

/** A word of the source, or a sentence if the method scores sentences. */
type SourceColumn = Required<Pick<MatrixColumn, "words" | "sentence" | "label">>;

function sentenceUnits({ words, sentences }: EmbeddedDocument): SourceColumn[] {
  return sentences.flatMap(({ words: [first, end] }, sentence): SourceColumn[] => {
    const label = shortened(`${sentence + 1}. ${words.slice(first, end).join("").trim()}`, 32);
    return first < end ? [{ words: [first, end], sentence, label }] : [];
  });
}

function wordUnits({ words, sentences }: EmbeddedDocument): SourceColumn[] {
  return sentences.flatMap(({ words: [first, end] }, sentence) =>
    words.slice(first, end).map((text, k): SourceColumn => ({
      words: [first + k, first + k + 1],
      sentence,
      label: shortened(visible(text), 16),
    })),
  );
}

function columnsOf(units: SourceColumn[], rows: MatrixRow[], labelledWidth: number): MatrixColumn[] {
  const labelled = new Set(units.length <= MAX_LABELS ? units.keys() : clearestUnits(units, rows));
  const thin = Math.min(3, UNLABELLED_WIDTH / (units.length - labelled.size));
  const columns: MatrixColumn[] = [];
  units.forEach(({ words, sentence, label }, i) => {
    const last = columns.at(-1);
    const x = last ? last.x + last.width : 0;
    if (labelled.has(i)) {
      columns.push({ words, sentence, label, x, width: labelledWidth });
    } else if (last && last.width + thin <= 1) {
      // Units within one pixel share a column, so that the number of cells does not grow with the source.
      last.words = [last.words[0], words[1]];
      last.width += thin;
    } else {
      columns.push({ words, sentence, x, width: thin });
    }
  });
  return columns;
}

/** Returns the indices of the units that are clear evidence in some row, up to the limit on labels. */
function clearestUnits(units: SourceColumn[], rows: MatrixRow[]): number[] {
  const peaks = units.map(() => 0);
  for (const { heat } of rows) {
    units.forEach(({ words }, i) => {
      peaks[i] = Math.max(peaks[i], Math.abs(strengthOf(heat, heat.scores[words[0]])));
    });
  }
  return ranking(peaks)
    .filter((i) => peaks[i] >= CLEAR)
    .slice(0, Math.max(MAX_LABELS, rows.length));
}

/** Draws the column labels, and a numbered line at the start of each sentence where there is room. */
function columnHeads(columns: MatrixColumn[], height: number, numbered: boolean): string[] {
  const starts = columns
    .filter(({ sentence }, i) => sentence !== columns[i - 1]?.sentence)
    .map(({ x, sentence }, i, all) => ({
      x,
      number: String(sentence + 1),
      room: (all[i + 1]?.x ?? Infinity) - x,
    }));
  const labels = columns.flatMap(({ x, width, label }) =>
    label === undefined
      ? []
      : `<text transform="translate(${at(x + width / 2 + 4)},${-CELL - 2}) rotate(-90)">${escapeXml(label)}</text>`,
  );
  let free = 0;
  const numbers = starts.flatMap(({ x, number, room }) => {
    if (!numbered || room < CELL || x < free) return [];
    free = x + DIGIT * number.length + 2;
    return `<text x="${at(x + 1.5)}" y="-3" font-size="9" opacity="0.6">${number}</text>`;
  });
  const lines = starts
    .filter(({ room }) => room >= MIN_SENTENCE_WIDTH)
    .map(({ x }) => `M${at(x)} ${2 - CELL}V${height}`)
    .join("");
  return [
    ...labels,
    ...numbers,
    `<path d="${lines}" stroke="currentColor" stroke-opacity="0.2" stroke-width="0.6"/>`,
  ];
}

/** `names` has the text that a cell's tooltip shows for each source word. */
function drawRow(
  { index, label, heat }: MatrixRow,
  columns: MatrixColumn[],
  y: number,
  names: string[],
): string {
  const { kind, scores, scale } = heat;
  const width = columns.at(-1)!.x + columns.at(-1)!.width;
  const shown = columns.map(({ words }) => strongest(kind, scores, ...words));
  const cells = columns.flatMap((column, i) => {
    const word = shown[i];
    const strength = word === undefined ? 0 : strengthOf(heat, scores[word]);
    if (word === undefined || Math.abs(strength) < MIN_STRENGTH) return [];
    const paint = `fill="${strength < 0 ? AGAINST : FOR}" fill-opacity="${Math.abs(strength).toFixed(2)}"`;
    const title = escapeXml(`${label} ← ${names[word]}: ${scoreLabel(kind, scores[word]!)}`);
    return `<rect x="${at(column.x)}" width="${at(Math.max(1, column.width))}" height="${CELL}" ${paint}><title>${title}</title></rect>`;
  });
  // Each run of consecutive unscored words gets one grey bar.
  const isUnscored = (i: number): boolean => i in shown && shown[i] === undefined;
  const bars = columns.map(({ x, width }, i) =>
    isUnscored(i)
      ? (isUnscored(i - 1) ? "" : `M${at(x)} ${CELL / 2}`) + (isUnscored(i + 1) ? "" : `H${at(x + width)}`)
      : "",
  );
  return [
    `<g data-word="${index}" transform="translate(0,${y})">`,
    `<rect class="band" width="${at(width)}" height="${CELL}" fill-opacity="${(y / CELL) % 2 ? 0.04 : 0}"/>`,
    shown.includes(undefined)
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
