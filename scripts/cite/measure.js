// Measures `sumscope cite` on the held-back articles of labelled sets. docs/cite.md has the commands.
//
// `--further` names more articles of the first set's kind, to which nothing was fitted. All of them are scored, by
// themselves and together with the first set's held-back articles.
//
//   node scripts/cite/measure.js SET... [--further FILE] [--answers FILE] [--judge MODEL] [--dtype bf16] [--threads 1]
import { basename } from "node:path";
import pMap from "p-map";
import { citeSummary, weightsFor } from "#src/check/cite/cite.js";
import { ROOM } from "#src/check/cite/passages.js";
import { worthChecking } from "#src/check/finding.js";
import { applyGate, leastSupportOf } from "#src/check/gate.js";
import { SourceIndex } from "#src/check/source-index.js";
import { termsOf } from "#src/check/terms.js";
import { splitText } from "#src/text/source.js";
import { overlaps } from "#src/text/span.js";
import { rocArea } from "../fitting.js";
import { withInterval } from "../resample.js";
import { readRows } from "../rows.js";
import {
  articleOf,
  ask,
  closeJudge,
  flags,
  isAligned,
  isWrong,
  mostOverlapping,
  paths,
  readLabelled,
} from "./labelled.js";

/** @import { Citations } from "#src/check/finding.js" */
/** @import { Span } from "#src/text/span.js" */
/** @typedef {import("./labelled.js").Row & Citations & { hhem?: number }} Cited */

const THRESHOLDS = [0.3, 0.5, 0.8];
/** In characters. A longer span leaves the reader to find the word. */
const NARROW = 40;

/** @type {(values: (number | boolean)[]) => number} */
const mean = (values) =>
  values.reduce((/** @type {number} */ sum, value) => sum + Number(value), 0) / values.length;

/** @type {(spans: Span[]) => Set<number>} */
const charactersOf = (spans) =>
  new Set(spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i)));

/** @type {(one: Cited) => number[][]} the characters that are both flagged and marked, and those that are each */
function charactersIn({ sentences, spans = [] }) {
  const [ours, theirs] = [sentences.flatMap((one) => one.spans.filter(worthChecking)), spans].map(
    charactersOf,
  );
  return [[[...ours].filter((at) => theirs.has(at)).length, ours.size + theirs.size]];
}
/** @type {(counts: number[][]) => number} */
const f1 = (counts) => (2 * mean(counts.map(([both]) => both))) / mean(counts.map(([, each]) => each));

/** @type {(one: Cited) => boolean[]} */
function pinpoints({ sentences, spans = [] }) {
  const [riskiest] = sentences.flatMap((one) => one.spans).sort((a, b) => b.risk - a.risk);
  return spans.map(
    (change) => Boolean(riskiest) && overlaps(change, riskiest) && riskiest.text.length < NARROW,
  );
}

/** @type {(one: Cited) => boolean[]} */
function alignedByBm25({ text, summary, claims = [] }) {
  const index = SourceIndex.of(splitText(text, true));
  return claims.map((claim) => {
    const [best] = index.search(termsOf(summary.slice(claim.start, claim.end)));
    return isAligned(index.units[best?.unit], claim);
  });
}

/** @type {(name: string, cited: Cited[]) => void} */
function report(name, cited) {
  const articles = [...new Set(cited.map(articleOf))].map((article) =>
    cited.filter((one) => articleOf(one) === article),
  );
  console.log(`\n${name}: ${cited.length} summaries of ${articles.length} articles`);
  /** @type {<T>(name: string, itemsOf: (one: Cited) => T[], statistic: (items: T[]) => number) => void} */
  function figure(name, itemsOf, statistic) {
    const groups = articles.map((article) => article.flatMap(itemsOf));
    console.log(`| ${name} | ${withInterval(groups, statistic)} | of ${groups.flat().length} |`);
  }

  if (cited[0].claims) {
    const first = (/** @type {Cited} */ { claims = [], sentences }) =>
      claims.map((claim) => isAligned(mostOverlapping(sentences, claim).citations[0], claim));
    figure("the first citation is aligned", first, mean);
    return figure("the same, by BM25", alignedByBm25, mean);
  }
  figure("ROC area", (one) => [{ wrong: isWrong(one), score: -leastSupportOf(one) }], rocArea);
  if (cited[0].hhem !== undefined)
    figure("the same, by HHEM", (one) => [{ wrong: isWrong(one), score: -Number(one.hhem) }], rocArea);
  for (const threshold of THRESHOLDS) {
    for (const [kind, wrong] of Object.entries({ wrong: true, correct: false }))
      figure(
        `${kind} ones that fail at ${threshold}`,
        (one) => (isWrong(one) === wrong ? [!applyGate(one, threshold).passed] : []),
        mean,
      );
  }
  if (cited[0].spans) {
    figure("F1 of the spans", (one) => (one.spans_complete === false ? [] : charactersIn(one)), f1);
    figure("a marked span holds the riskiest, which is narrow", pinpoints, mean);
  }
}

const checker = { ask, room: ROOM, weights: weightsFor(flags.judge), signal: new AbortController().signal };
/** @type {(rows: import("./labelled.js").Row[]) => Promise<Cited[]>} */
const citeAll = (rows) =>
  pMap(
    rows,
    async (row) => ({ ...row, ...(await citeSummary([splitText(row.text, true)], row.summary, checker)) }),
    { concurrency: 4 },
  );

const further = flags.further ? await citeAll(readRows(flags.further)) : [];
if (flags.further) report(basename(flags.further), further);
for (const path of paths) {
  const cited = await citeAll(readLabelled(path).heldBack);
  report(basename(path), cited);
  if (further.length > 0 && path === paths[0]) report("Both together", [...cited, ...further]);
}
await closeJudge();
