import { isBaseline } from "../../attribution/word-scores.js";
import { refuse } from "../../base/errors.js";
import { type OptionRules, validateOptions } from "../../options/validate.js";
import { flag, text, whole } from "../../options/values.js";
import type { SummaryRecord } from "../../record/record.js";
import { type Word, wordsOf } from "../../text/words.js";
import { embed } from "../embedded.js";
import { ADD_PROBING, UNPROBED } from "../wording.js";
import { heatByMethod, heatByProbing } from "./heat.js";
import { matrixFigure } from "./matrix.js";
import { heatMap, modeFigure } from "./text.js";

const NO_EVIDENCE = `no scores, and ${UNPROBED}. For scores, use --method direct-gradients. ${ADD_PROBING}`;

/** With none of `word`, `decision` and `matrix`, the figure is the summary coloured by mode. */
export interface FigureOptions {
  /** Draw the heat map of this word of the summary, counting from 0. */
  word?: number;
  /** Draw the heat map of this token of the summary. */
  decision?: number;
  /** Draw the matrix of the summary's words by the source's words. */
  matrix?: boolean;
  /** The default is the first method with scores there that is not a baseline. With none, each sentence is lit by its gain in P_sent. */
  method?: string;
}

const FIGURE_RULES: OptionRules<FigureOptions> = {
  word: whole(0).given,
  decision: whole(0).given,
  matrix: flag.given,
  method: text.given,
};

/** Draws one record's figure as SVG. */
export function drawFigure(record: SummaryRecord, options: FigureOptions = {}): string {
  const { word, decision, matrix, method } = validateOptions("drawFigure", options, FIGURE_RULES);
  const { id, summary, decisions } = record;
  const asked = [word !== undefined, decision !== undefined, matrix].filter(Boolean).length;
  if (asked > 1) refuse('Give only one of the options "word", "decision" and "matrix".');
  if (asked === 0) {
    if (method !== undefined) refuse('Option "method" needs a word, a decision or the matrix.');
    return modeFigure(summary.text, decisions);
  }

  const words = wordsOf(summary.text, decisions);
  if (matrix) {
    const document = embed(record, []);
    const name = method ?? document.methods.find(({ name }) => !isBaseline(name))?.name;
    if (words.length === 0) refuse(`"${id}" has an empty summary.`);
    const lack = name === undefined ? NO_EVIDENCE : `no scores by ${name}.`;
    return matrixFigure(document, summary.text, words, name) ?? refuse(`"${id}" has ${lack}`);
  }
  if (word !== undefined) return drawHeatMap(record, "word", words, word, method);
  const tokens = decisions.map(({ start, end }, i): Word => ({ start, end, tokens: [i, i + 1] }));
  return drawHeatMap(record, "decision", tokens, decision!, method);
}

function drawHeatMap(
  record: SummaryRecord,
  noun: string,
  stretches: Word[],
  index: number,
  method?: string,
): string {
  const { id, summary } = record;
  const stretch =
    stretches[index] ?? refuse(`"${id}" has no ${noun} ${index}. It has 0 to ${stretches.length - 1}.`);
  const document = embed(record, []);
  const names =
    method === undefined
      ? document.methods.map(({ name }) => name).filter((name) => !isBaseline(name))
      : [method];
  const heat = names.map((name) => heatByMethod(document, stretch.tokens, name)).find(Boolean);
  if (method !== undefined && !heat) {
    const others = [...stretches.keys()].filter((i) => heatByMethod(document, stretches[i].tokens, method));
    const remedy = others.length > 0 ? `These have: ${others.join(", ")}.` : `No ${noun} has.`;
    refuse(`In "${id}", ${noun} ${index} has no scores by ${method}. ${remedy}`);
  }
  const lit =
    heat ??
    heatByProbing(document, stretch.tokens) ??
    refuse(`In "${id}", ${noun} ${index} has ${NO_EVIDENCE}`);
  return heatMap(document, lit, summary.text, stretch);
}
