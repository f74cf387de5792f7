// Fits the three scorers of `sumscope cite` to the output of read.js, and measures them by cross-validation over
// articles. docs/cite.md has the commands.
//
//   node scripts/cite/fit.js RAGTRUTH.jsonl PLANTED.jsonl SPARK.jsonl [--write]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { seededUniforms } from "#src/random.js";
import { LEAST_SUPPORT } from "#src/report/wording.js";
import { citeSentence } from "#src/support/cite/cite.js";
import { citationFeatures, claimFeatures, wordFeatures, wordsOfClaim } from "#src/support/cite/features.js";
import { Passages } from "#src/support/passages.js";
import { worthChecking } from "#src/support/shortlist.js";
import { termsOf } from "#src/support/terms.js";
import { claimsOf, originOf, sliced } from "#src/text/claims.js";
import { splitText } from "#src/text/source.js";
import { overlaps } from "#src/text/span.js";
import { fitLogistic, rocArea } from "../fitting.js";
import { withInterval } from "../resample.js";
import { readRows } from "../rows.js";

/** @import { CitedSentence } from "#src/index.js" */
/** @import { Reading } from "#src/support/cite/reading.js" */
/** @import { WEIGHTS } from "#src/support/cite/weights.js" */
/** @import { Span } from "#src/text/span.js" */
/** @typedef {{ text: string, summary: string, readings: Reading[], spans?: Span[], claims?: (Span & { evidence: number[][] })[] }} Row */
/** @typedef {ReturnType<typeof prepare>} Summary */

const FOLDS = 10;
const PENALTY = 3;
/**
 * Half of the planted rows are wrong, against one in twenty of real sentences. And their
 * errors are single words. At full weight they would set the calibration.
 */
const PLANTED_WEIGHT = { claim: 0.5, word: 0.3 };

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

/** @type {(span: Span | undefined, evidence: number[][]) => boolean} */
const isAligned = (span, evidence) =>
  span !== undefined && evidence.some(([start, end]) => overlaps(span, { start, end }));

/** @type {<T extends Span>(items: T[], span: Span) => T} */
function mostOverlapping(items, { start, end }) {
  const shared = (/** @type {Span} */ item) => Math.min(end, item.end) - Math.max(start, item.start);
  return items.reduce((best, item) => (shared(item) > shared(best) ? item : best));
}

/** @type {(real: Summary[], planted: Summary[], spark: Summary[]) => typeof WEIGHTS} */
function fit(real, planted, spark) {
  const weighted = [...real, ...planted].flatMap((summary, i) =>
    summary.claims.map((claim) => ({
      ...claim,
      spans: summary.spans,
      weight: i < real.length ? { claim: 1, word: 1 } : PLANTED_WEIGHT,
    })),
  );
  const claim = weighted.map(({ reading, words, wrong, weight }) => ({
    features: claimFeatures(reading, words),
    label: wrong,
    weight: weight.claim,
  }));
  const word = weighted
    .filter(({ wrong }) => wrong)
    .flatMap(({ reading, words, piece, spans, weight }) =>
      wordFeatures(reading, words).map((features, i) => ({
        features,
        label: spans.some((span) => overlaps(span, originOf(piece, words[i]))),
        weight: weight.word,
      })),
    );
  const citation = spark.flatMap(({ claims, aligned, passages }) =>
    aligned.flatMap((labelled) => {
      const { reading, words } = mostOverlapping(
        claims.map((claim) => ({ ...claim, ...originOf(claim.piece) })),
        labelled,
      );
      return citationFeatures(reading, words, passages).map((features, i) => ({
        features,
        label: isAligned(passages.all[reading.rivals[i].passage], labelled.evidence),
      }));
    }),
  );
  const fitted = Object.entries({ claim, word, citation }).map(([name, examples]) => [
    name,
    fitLogistic(examples, name === "citation" ? 0.3 : PENALTY),
  ]);
  return Object.fromEntries(fitted);
}

/**
 * Prints a figure with its interval, from resampling articles.
 * @type {<T>(name: string, summaries: Summary[], itemsOf: (summary: Summary) => T[], statistic: (items: T[]) => number) => void}
 */
function report(name, summaries, itemsOf, statistic) {
  const articles = [...new Set(summaries.map(({ text }) => text))];
  const groups = articles.map((article) => summaries.filter(({ text }) => text === article).flatMap(itemsOf));
  console.log(`| ${name} | ${withInterval(groups, statistic)} | of ${groups.flat().length} |`);
}

/** @type {(values: (number | boolean)[]) => number} */
const mean = (values) =>
  values.reduce((/** @type {number} */ sum, value) => sum + Number(value), 0) / values.length;

/** @type {(found: Span[], marked: Span[]) => number[]} the characters in both, and in each */
function characters(found, marked) {
  const [ours, theirs] = [found, marked].map(
    (spans) =>
      new Set(spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i))),
  );
  return [[...ours].filter((at) => theirs.has(at)).length, ours.size + theirs.size];
}
/** @type {(counts: number[][]) => number} */
const f1 = (counts) => (2 * mean(counts.map(([both]) => both))) / mean(counts.map(([, each]) => each));

/** @type {(summary: Summary) => number} */
const leastSupport = ({ cited }) => Math.min(...cited.map(({ support }) => support));
/** @type {(summary: Summary) => Span[]} what string matching flags: the content words that the source lacks */
const absentWords = ({ claims }) =>
  claims.flatMap(({ words, piece }) =>
    words.filter(({ kind, absent }) => kind && absent).map((word) => originOf(piece, word)),
  );

/** @type {(name: string, summaries: Summary[]) => void} */
function reportDetection(name, summaries) {
  const wrong = (/** @type {Summary} */ { spans }) => spans.length > 0;
  report(
    `${name}: ROC area by summary`,
    summaries,
    (one) => [{ wrong: wrong(one), score: -leastSupport(one) }],
    rocArea,
  );
  report(
    "the same, by string matching",
    summaries,
    (one) => [{ wrong: wrong(one), score: absentWords(one).length }],
    rocArea,
  );
  for (const threshold of [LEAST_SUPPORT, 0.8]) {
    for (const [kind, is] of Object.entries({ wrong: true, correct: false }))
      report(
        `${kind} summaries with a support below ${threshold}`,
        summaries,
        (one) => (wrong(one) === is ? [leastSupport(one) < threshold] : []),
        mean,
      );
  }
}

const { values: flags, positionals } = parseArgs({
  options: { write: { type: "boolean" } },
  allowPositionals: true,
});
const [real, planted, spark] = positionals.map((path) => readRows(path).map(prepare));
for (let fold = 0; fold < FOLDS; fold++) {
  const rest = (/** @type {Summary[]} */ summaries) => summaries.filter((summary) => summary.fold !== fold);
  const weights = fit(rest(real), rest(planted), rest(spark));
  for (const one of [...real, ...planted, ...spark].filter((summary) => summary.fold === fold))
    one.cited = one.claims.map(({ piece, reading }) =>
      citeSentence(one.summary, [piece], [reading], one.passages, weights),
    );
}

const spansOf = (/** @type {Summary} */ { cited }) =>
  cited.flatMap(({ spans }) => spans).sort((a, b) => b.risk - a.risk);
reportDetection("RAGTruth", real);
report(
  "span F1 by characters",
  real,
  (one) => [characters(spansOf(one).filter(worthChecking), one.spans)],
  f1,
);
report("the same, by string matching", real, (one) => [characters(absentWords(one), one.spans)], f1);
for (const [low, high] of [
  [0, 0.5],
  [0.5, 0.8],
  [0.8, 0.95],
  [0.95, 1],
]) {
  const within = (/** @type {Summary} */ { cited, claims }) =>
    claims.filter((_, i) => low <= cited[i].support && cited[i].support < high);
  report(
    `unmarked sentences among those with a support of ${low} to ${high}`,
    real,
    (one) => within(one).map(({ wrong }) => !wrong),
    mean,
  );
}

reportDetection("planted errors", planted);
/** @type {(found: (summary: Summary) => Span | undefined) => (summary: Summary) => boolean[]} */
const finds = (found) => (one) =>
  one.spans.map((change) => overlaps(change, found(one) ?? { start: 0, end: 0 }));
report(
  "the riskiest span is the change",
  planted,
  finds((one) => spansOf(one)[0]),
  mean,
);
report(
  "the same, by string matching",
  planted,
  finds((one) => absentWords(one)[0]),
  mean,
);

report(
  "SPARK: the first citation is aligned",
  spark,
  ({ aligned, cited }) =>
    aligned.map((claim) => isAligned(mostOverlapping(cited, claim).citations[0], claim.evidence)),
  mean,
);
const byBm25 = (/** @type {Summary} */ { aligned, summary, passages }) =>
  aligned.map(({ start, end, evidence }) =>
    isAligned(passages.all[passages.search(termsOf(summary.slice(start, end)))[0]?.passage], evidence),
  );
report("the same, by BM25", spark, byBm25, mean);

const weights = JSON.stringify(
  fit(real, planted, spark),
  (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value),
  2,
);
const file = `// Written by scripts/cite/fit.js. features.ts defines the features.\nexport const WEIGHTS = ${weights.replaceAll('"', "").replace(/(?<=[\d}])\n/g, ",\n")};\n`;
if (flags.write) writeFileSync(new URL("../../src/support/cite/weights.ts", import.meta.url), file);
else console.log(file);
