// Fits `sumscope cite`'s scorers of claims and of words to the output of read.js, and measures them by cross-validation
// over articles. docs/cite.md has the commands.
//
//   node scripts/cite/fit-support.js RAGTRUTH.jsonl PLANTED.jsonl [--write]
import { parseArgs } from "node:util";
import { LEAST_SUPPORT } from "#src/report/wording.js";
import { claimFeatures, wordFeatures } from "#src/support/cite/features.js";
import { worthChecking } from "#src/support/shortlist.js";
import { originOf } from "#src/text/claims.js";
import { overlaps } from "#src/text/span.js";
import { fitLogistic, rocArea } from "../fitting.js";
import { crossValidate, giveWeights, mean, readLabelled, report } from "./labelled.js";

/** @import { WEIGHTS } from "#src/support/cite/weights.js" */
/** @import { Span } from "#src/text/span.js" */
/** @import { Summary } from "./labelled.js" */

const PENALTY = 3;
/**
 * Half of the planted rows are wrong, against one in twenty of real sentences. And their
 * errors are single words. At full weight they would set the calibration.
 */
const PLANTED_WEIGHT = { claim: 0.5, word: 0.3 };

/** @type {(real: Summary[], planted: Summary[]) => typeof WEIGHTS} */
function fit(real, planted) {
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
  return /** @type {typeof WEIGHTS} */ ({
    claim: fitLogistic(claim, PENALTY),
    word: fitLogistic(word, PENALTY),
  });
}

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
const [real, planted] = positionals.map(readLabelled);
crossValidate([real, planted], fit);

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

giveWeights(
  "// Written by scripts/cite/fit-support.js. features.ts defines the features.\nexport const WEIGHTS",
  fit(real, planted),
  flags.write ? "weights.ts" : undefined,
);
