/** The summary's words by the source's. For the page and for files. */
import stringWidth from "string-width";
import { ranking } from "../../attribution/scores.js";
import { CLEAR, strengthOf, strongest } from "../../attribution/strength.js";
import { visible } from "../../text/printable.js";
import type { Word } from "../../text/words.js";
import type { EmbeddedDocument } from "../embedded.js";
import { scoreLabel } from "../wording.js";
import { type Heat, heatByMethod, heatByProbing } from "./heat.js";
import { AGAINST, FOR } from "./palette.js";
import { at, escaped, svgFile } from "./sheet.js";

interface MatrixRow {
  /** The word's place in the summary. */
  index: number;
  label: string;
  heat: Heat;
}

interface MatrixColumn {
  /** The first source word, and one past the last. A cell shows the strongest of their scores. */
  words: [number, number];
  sentence: number;
  /** A thin column has none. */
  label?: string;
  x: number;
  width: number;
}

/** In pixels: a character at the font's size, a cell's side, and the room that all the unlabelled columns share. */
const [CHARACTER, CELL, MARGIN, UNLABELLED_ROOM] = [6.6, 13, 8, 240];
/** A source with more words, or sentences, has labels only for those that matter most, or the figure would be metres wide. */
const MOST_LABELS = 90;
/** The strength from which a cell is drawn. */
const FAINT = 0.04;
/** In pixels: the narrowest sentence that gets a line, and a digit of a sentence's number. */
const [LEAST_SENTENCE, DIGIT] = [4, 5.5];

/** With no method, the columns are sentences, lit by their gain in P_sent. Undefined if no word has scores. */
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
  const roomFor = (texts: string[]): number =>
    CHARACTER * Math.max(0, ...texts.map((text) => stringWidth(text)));
  const left = 2 * MARGIN + roomFor(rows.map(({ label }) => label));
  const top = MARGIN + CELL + roomFor(columns.flatMap(({ label }) => label ?? []));
  const [width, height] = [columns.at(-1)!.x + columns.at(-1)!.width, CELL * rows.length];

  const notes = [
    `${name}: amber speaks for the summary's word, and blue against it.`,
    kind === "order"
      ? "The light fades down each row's ranking."
      : "The number at a row's end is the score that is fully lit in it.",
    kind !== "sentences" && "The source's sentences are numbered along the top.",
    columns.some(({ label }) => label === undefined) &&
      `The thin columns are the source's other ${kind === "sentences" ? "sentences" : "words"}.`,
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
      ...rows.map((row, i) => drawRow(row, columns, CELL * i, names)),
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

/** A word of the source, or under a method of sentences, a sentence. */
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
  const labelled = new Set(units.length <= MOST_LABELS ? units.keys() : clearestUnits(units, rows));
  const thin = Math.min(3, UNLABELLED_ROOM / (units.length - labelled.size));
  const columns: MatrixColumn[] = [];
  units.forEach(({ words, sentence, label }, i) => {
    const last = columns.at(-1);
    const x = last ? last.x + last.width : 0;
    if (labelled.has(i)) {
      columns.push({ words, sentence, label, x, width: labelledWidth });
    } else if (last && last.width + thin <= 1) {
      // Units that share a pixel share a column, so the number of cells does not grow with the source.
      last.words = [last.words[0], words[1]];
      last.width += thin;
    } else {
      columns.push({ words, sentence, x, width: thin });
    }
  });
  return columns;
}

/** The units that are clear evidence in some row, as many as may have labels. */
function clearestUnits(units: SourceColumn[], rows: MatrixRow[]): number[] {
  const peaks = units.map(() => 0);
  for (const { heat } of rows) {
    units.forEach(({ words }, i) => {
      peaks[i] = Math.max(peaks[i], Math.abs(strengthOf(heat, heat.scores[words[0]])));
    });
  }
  return ranking(peaks)
    .filter((i) => peaks[i] >= CLEAR)
    .slice(0, Math.max(MOST_LABELS, rows.length));
}

/** The columns' labels, and a line where each sentence starts, with its number, as far as these fit. */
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
      : `<text transform="translate(${at(x + width / 2 + 4)},${-CELL - 2}) rotate(-90)">${escaped(label)}</text>`,
  );
  let free = 0;
  const numbers = starts.flatMap(({ x, number, room }) => {
    if (!numbered || room < CELL || x < free) return [];
    free = x + DIGIT * number.length + 2;
    return `<text x="${at(x + 1.5)}" y="-3" font-size="9" opacity="0.6">${number}</text>`;
  });
  const lines = starts
    .filter(({ room }) => room >= LEAST_SENTENCE)
    .map(({ x }) => `M${at(x)} ${2 - CELL}V${height}`)
    .join("");
  return [
    ...labels,
    ...numbers,
    `<path d="${lines}" stroke="currentColor" stroke-opacity="0.2" stroke-width="0.6"/>`,
  ];
}

/** `names` says what a cell's tooltip calls each source word. */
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
    if (word === undefined || Math.abs(strength) < FAINT) return [];
    const paint = `fill="${strength < 0 ? AGAINST : FOR}" fill-opacity="${Math.abs(strength).toFixed(2)}"`;
    const title = escaped(`${label} ← ${names[word]}: ${scoreLabel(kind, scores[word]!)}`);
    return `<rect x="${at(column.x)}" width="${at(Math.max(1, column.width))}" height="${CELL}" ${paint}><title>${title}</title></rect>`;
  });
  // One bar for each run of words that the method did not look at.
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
