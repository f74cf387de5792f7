// Fits the order of `sumscope cite`'s citations to the output of read.js, and measures it by cross-validation over
// articles. docs/cite.md has the commands.
//
//   node scripts/cite/fit-citations.js SPARK.jsonl [--write]
import { parseArgs } from "node:util";
import { citationFeatures } from "#src/support/cite/citations.js";
import { termsOf } from "#src/support/terms.js";
import { overlaps } from "#src/text/span.js";
import { fitLogistic } from "../fitting.js";
import { crossValidate, giveWeights, mean, readLabelled, report } from "./labelled.js";

/** @import { CITATION_WEIGHTS } from "#src/support/cite/citation-weights.js" */
/** @import { Span } from "#src/text/span.js" */
/** @import { Summary } from "./labelled.js" */

const PENALTY = 0.3;

/** @type {(span: Span | undefined, evidence: number[][]) => boolean} */
const isAligned = (span, evidence) =>
  span !== undefined && evidence.some(([start, end]) => overlaps(span, { start, end }));

/** @type {<T extends Span>(items: T[], span: Span) => T} */
function mostOverlapping(items, { start, end }) {
  const shared = (/** @type {Span} */ item) => Math.min(end, item.end) - Math.max(start, item.start);
  return items.reduce((best, item) => (shared(item) > shared(best) ? item : best));
}

/** @type {(summaries: Summary[]) => { citation: typeof CITATION_WEIGHTS }} */
function fit(summaries) {
  const examples = summaries.flatMap(({ claims, aligned, passages }) =>
    aligned.flatMap((labelled) => {
      const { reading, words } = mostOverlapping(
        claims.map((claim) => ({ ...claim.reading, ...claim })),
        labelled,
      );
      return citationFeatures(reading, words, passages).map((features, i) => ({
        features,
        label: isAligned(passages.all[reading.rivals[i].passage], labelled.evidence),
      }));
    }),
  );
  return { citation: /** @type {typeof CITATION_WEIGHTS} */ (fitLogistic(examples, PENALTY)) };
}

const { values: flags, positionals } = parseArgs({
  options: { write: { type: "boolean" } },
  allowPositionals: true,
});
const spark = readLabelled(positionals[0]);
crossValidate([spark], fit);

const byCite = (/** @type {Summary} */ { aligned, cited }) =>
  aligned.map((claim) => isAligned(mostOverlapping(cited, claim).citations[0], claim.evidence));
const byBm25 = (/** @type {Summary} */ { aligned, summary, passages }) =>
  aligned.map(({ start, end, evidence }) =>
    isAligned(passages.all[passages.search(termsOf(summary.slice(start, end)))[0]?.passage], evidence),
  );
const lead = (/** @type {Summary} */ one) => {
  const baseline = byBm25(one);
  return byCite(one).map((found, i) => Number(found) - Number(baseline[i]));
};
report("SPARK: the first citation is aligned", spark, byCite, mean);
report("the same, by BM25", spark, byBm25, mean);
report("the lead over BM25", spark, lead, mean);

giveWeights(
  "// Written by scripts/cite/fit-citations.js. citations.ts defines the features.\nexport const CITATION_WEIGHTS",
  fit(spark).citation,
  flags.write ? "citation-weights.ts" : undefined,
);
