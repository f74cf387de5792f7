// Fits `sumscope cite`'s three scorers to a sample of the articles that are not held back. docs/cite.md has the commands.
//
//   node scripts/cite/fit.js RAGTRUTH DIASUMFACT SUMMEDITS PLANTED SPARK [--answers FILE] [--write]
import { writeFileSync } from "node:fs";
import pMap from "p-map";
import { seededUniforms } from "#src/base/random.js";
import { citationCandidates } from "#src/check/cite/citations.js";
import { claimFeatures, wordFeatures, wordsOfClaim } from "#src/check/cite/features.js";
import { readClaim } from "#src/check/cite/reading.js";
import { SourceIndex } from "#src/check/source-index.js";
import { claimsOf, originOf } from "#src/check/claims/claims.js";
import { splitText } from "#src/text/source.js";
import { overlaps } from "#src/text/span.js";
import { fitLogistic } from "../fitting.js";
import {
  ask,
  closeJudge,
  flags,
  isAligned,
  isWrong,
  mostOverlapping,
  paths,
  readLabelled,
} from "./labelled.js";

/** @import { Example } from "../fitting.js" */
/** @import { Row } from "./labelled.js" */

/** The share of each set that the judge reads. Of RAGTruth it reads every wrong claim, and this share of the others. */
const READ = { ragtruth: 0.16, dialogues: 0.4, edits: 0.33, planted: 0.45 };
/** Every kind counts as if this share of its claims were wrong, so that a support does not depend on a set's own mix. */
const WRONG_SHARE = 0.25;
const PENALTY = 1;

const draw = (/** @type {string[]} */ ...key) => seededUniforms(1, "sample", ...key)[0];

/** Each claim of some rows. `wrong` is unknown for one of several claims in a wrong summary with no spans. */
function claimsIn(/** @type {Row[]} */ rows) {
  return rows.flatMap((row) => {
    const index = SourceIndex.of(splitText(row.text, true));
    const claims = claimsOf(row.summary).filter(({ absent }) => !absent);
    const spans = row.spans_complete === false ? undefined : row.spans;
    return claims.map((claim) => {
      const marked = spans?.some((span) => overlaps(span, originOf(claim)));
      return {
        row,
        index,
        claim,
        spans,
        wrong: isWrong(row) && (marked ?? (claims.length === 1 || undefined)),
      };
    });
  });
}

/** Passages and words do not depend on the judge, so this stands in for it where only they are needed. */
const agreeing = () => Promise.resolve(1);

/** @type {(claims: ReturnType<typeof claimsIn>) => Promise<Example[]>} */
async function claimExamples(claims) {
  const known = claims.filter(({ wrong }) => wrong !== undefined);
  const wrongs = known.filter(({ wrong }) => wrong).length;
  return pMap(
    known,
    async ({ claim, index, wrong }) => {
      const reading = await readClaim(claim, index, ask);
      const weight = 200 * (wrong ? WRONG_SHARE / wrongs : (1 - WRONG_SHARE) / (known.length - wrongs));
      return {
        features: claimFeatures(reading, wordsOfClaim(claim, reading, index)),
        label: Boolean(wrong),
        weight,
      };
    },
    { concurrency: 8 },
  );
}

/** @type {(claims: ReturnType<typeof claimsIn>) => Promise<Example[]>} */
async function wordExamples(claims) {
  const wrong = claims.filter(({ wrong, spans }) => wrong && spans);
  const examples = await pMap(wrong, async ({ claim, index, spans = [] }) => {
    const words = wordsOfClaim(claim, await readClaim(claim, index, agreeing), index);
    return wordFeatures(words).map((features, i) => ({
      features,
      label: spans.some((span) => overlaps(span, originOf(claim, words[i]))),
    }));
  });
  return examples.flat();
}

/** @type {(row: Row) => Promise<Example[]>} */
async function citationExamples({ text, summary, claims: aligned = [] }) {
  const index = SourceIndex.of(splitText(text, true));
  const claims = claimsOf(summary).map((claim) => ({ ...claim, ...originOf(claim) }));
  const examples = await pMap(aligned, async (labelled) => {
    const claim = mostOverlapping(claims, labelled);
    return citationCandidates(claim, await readClaim(claim, index, agreeing), index).map(
      ({ unit, features }) => ({
        features,
        label: isAligned(index.units[unit], labelled),
      }),
    );
  });
  return examples.flat();
}

const [ragtruth, dialogues, edits, planted, spark] = paths.map((path) => readLabelled(path).rest);
const samples = [
  claimsIn(ragtruth).filter(({ row, claim, wrong }) => wrong || draw(row.id, claim.text) < READ.ragtruth),
  claimsIn(dialogues.filter(({ id }) => draw(id) < READ.dialogues)),
  claimsIn(edits.filter(({ id }) => draw(id) < READ.edits)),
  claimsIn(planted.filter(({ text }) => draw(text) < READ.planted)),
];
const weights = {
  claim: fitLogistic((await pMap(samples, claimExamples, { concurrency: 1 })).flat(), PENALTY),
  word: fitLogistic(await wordExamples(claimsIn([...ragtruth, ...planted])), PENALTY),
  citation: fitLogistic((await pMap(spark, citationExamples)).flat(), PENALTY),
};
await closeJudge();

const json = JSON.stringify(
  weights,
  (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value),
  2,
);
const module = `// Written by scripts/cite/fit.js. features.ts and citations.ts define the features.
export const CITE_WEIGHTS = ${json.replaceAll('"', "").replace(/(?<=[\d}])\n/g, ",\n")};\n`;
if (flags.write) writeFileSync(new URL("../../src/check/cite/weights.ts", import.meta.url), module);
else console.log(module);
