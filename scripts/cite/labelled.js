/** Labelled summaries, as read.js leaves them: reading them, citing them by cross-validation, and reporting on them. */
import { writeFileSync } from "node:fs";
import { seededUniforms } from "#src/base/random.js";
import { ALL_WEIGHTS, citeSentence } from "#src/support/cite/cite.js";
import { wordsOfClaim } from "#src/support/cite/features.js";
import { Passages } from "#src/support/passages.js";
import { claimsOf, originOf, sliced } from "#src/text/claims.js";
import { splitText } from "#src/text/source.js";
import { overlaps } from "#src/text/span.js";
import { withInterval } from "../resample.js";
import { readRows } from "../rows.js";

/** @import { CitedSentence } from "#src/index.js" */
/** @import { Reading } from "#src/support/cite/reading.js" */
/** @import { Span } from "#src/text/span.js" */
/** @typedef {{ text: string, summary: string, readings: Reading[], spans?: Span[], claims?: (Span & { evidence: number[][] })[] }} Row */
/** @typedef {ReturnType<typeof prepare>} Summary */

const FOLDS = 10;

/** @type {(path: string) => Summary[]} */
export const readLabelled = (path) => readRows(path).map(prepare);

/** @param {Row} row */
function prepare({ text, summary, readings, spans = [], claims: aligned = [] }) {
  const passages = new Passages(splitText(text, true));
  const sentences = claimsOf(summary);
  const claims = readings.map((reading) => {
    const whole = /** @type {(typeof sentences)[0]} */ (
      sentences.find((claim) => overlaps(originOf(claim), reading))
    );
    const first = whole.origins.findIndex(({ start }) => start === reading.start);
    const wrong = spans.some((span) => overlaps(span, reading));
    return {
      reading,
      wrong,
      piece: sliced(whole, first, first + reading.text.length),
      words: wordsOfClaim(reading, passages),
    };
  });
  const fold = Math.floor(FOLDS * seededUniforms(1, "fold", text)[0]);
  return {
    text,
    summary,
    passages,
    claims,
    spans,
    aligned,
    fold,
    cited: /** @type {CitedSentence[]} */ ([]),
  };
}

/**
 * Fills in each summary's `cited`, with weights fitted to the other folds. Those that `fit` leaves out are the package's.
 * @type {(sets: Summary[][], fit: (...sets: Summary[][]) => Partial<typeof ALL_WEIGHTS>) => void}
 */
export function crossValidate(sets, fit) {
  for (let fold = 0; fold < FOLDS; fold++) {
    const weights = { ...ALL_WEIGHTS, ...fit(...sets.map((set) => set.filter((one) => one.fold !== fold))) };
    for (const one of sets.flat().filter((summary) => summary.fold === fold))
      one.cited = one.claims.map(({ piece, reading }) =>
        citeSentence(one.summary, [piece], [reading], one.passages, weights),
      );
  }
}

/**
 * Prints a figure with its interval, from resampling articles.
 * @type {<T>(name: string, summaries: Summary[], itemsOf: (summary: Summary) => T[], statistic: (items: T[]) => number) => void}
 */
export function report(name, summaries, itemsOf, statistic) {
  const articles = [...new Set(summaries.map(({ text }) => text))];
  const groups = articles.map((article) => summaries.filter(({ text }) => text === article).flatMap(itemsOf));
  console.log(`| ${name} | ${withInterval(groups, statistic)} | of ${groups.flat().length} |`);
}

/** @type {(values: (number | boolean)[]) => number} */
export const mean = (values) =>
  values.reduce((/** @type {number} */ sum, value) => sum + Number(value), 0) / values.length;

/**
 * Prints the weights as a module, or writes them to this file of src/support/cite.
 * @type {(opening: string, weights: object, file?: string) => void}
 */
export function giveWeights(opening, weights, file) {
  const json = JSON.stringify(
    weights,
    (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value),
    2,
  );
  const text = `${opening} = ${json.replaceAll('"', "").replace(/(?<=[\d}])\n/g, ",\n")};\n`;
  if (file) writeFileSync(new URL(`../../src/support/cite/${file}`, import.meta.url), text);
  else console.log(text);
}
