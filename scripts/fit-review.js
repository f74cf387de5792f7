// Fits the weights of `sumscope review` to the entity labels of Cao, Dong and Cheung (2022), and measures them by
// cross-validation over documents. docs/review.md has the commands.
//
//   node scripts/fit-review.js xent_train.jsonl RUN defacto.jsonl xsum.jsonl [--write]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { openRecords } from "../dist/index.js";
import { candidatesOf } from "../dist/check/candidates.js";
import { featuresOf, riskOf } from "../dist/check/review/risk.js";
import { REVIEW_WEIGHTS } from "../dist/check/review/weights.js";
import { overlaps } from "../dist/text/span.js";
import { rocArea } from "./fitting.js";
import { withInterval } from "./resample.js";
import { readRows } from "./rows.js";

const FOLDS = 10;
const PENALTY = 0.5; // on the squared weights, against the summed log loss
const NAMES = Object.keys(REVIEW_WEIGHTS);

/** @typedef {{ document: string, wrong: boolean, spans: Record<string, number>[], absent: number, nll: number }} Entity */

/**
 * The entity labels say nothing of ordinary words, which are often absent only because they paraphrase. So their
 * weight is the log odds ratio with which DeFacto's corrections drop an absent word, against an absent name.
 */
function wordWeight(/** @type {string} */ correctionsPath, /** @type {string} */ articlesPath) {
  const articles = new Map(readRows(articlesPath).map(({ id, document }) => [id, document]));
  const spans = readRows(correctionsPath).flatMap(({ id, candidate, has_error, corrected }) => {
    const source = { text: articles.get(id), tokens: [{ end: Infinity }] };
    const absent = candidatesOf({ source, summary: { text: candidate } }).filter(
      ({ presence }) => presence === "absent",
    );
    const kept = (has_error ? corrected : candidate).toLowerCase();
    return absent.map(({ kind, start, end }) => ({
      kind,
      kept: kept.includes(candidate.slice(start, end).toLowerCase()),
    }));
  });
  const count = (kind, kept) => spans.filter((span) => span.kind === kind && span.kept === kept).length;
  return Math.log(count("word", false) / count("word", true) / (count("name", false) / count("name", true)));
}

/** @returns {Promise<Entity[]>} all but the intrinsic errors, which are too few to fit */
async function readEntities(/** @type {string} */ labelsPath, /** @type {string} */ run) {
  const labels = new Map(readRows(labelsPath).map((row, position) => [row.id ?? String(position), row]));
  const entities = [];
  for await (const record of (await openRecords(run)).records()) {
    const { source, prediction, entities: marked } = labels.get(record.id);
    if (prediction !== record.summary.text) throw new Error(`The run has another summary for ${record.id}.`);
    const candidates = candidatesOf(record);
    for (const entity of marked.filter(({ label }) => !label.startsWith("Intrinsic"))) {
      const within = (spans) => spans.filter((span) => overlaps(span, entity));
      entities.push({
        document: record.id,
        wrong: entity.label.startsWith("Non-factual"),
        spans: within(candidates).map((candidate) => featuresOf(candidate, record)),
        absent: Number(!source.toLowerCase().includes(entity.ent.toLowerCase())),
        nll: -within(record.decisions).reduce((sum, { logProbability }) => sum + logProbability.full, 0),
      });
    }
  }
  return entities.sort((a, b) => a.document.localeCompare(b.document));
}

/** An entity is as risky as its riskiest span. */
function riskiest(/** @type {Entity} */ { spans }, /** @type {Record<string, number>} */ weights) {
  const scored = spans.map((features) => ({ features, risk: riskOf(features, weights) }));
  return scored.reduce((best, next) => (next.risk > best.risk ? next : best), { features: null, risk: 0 });
}

/** Gradient descent with momentum. An entity's error goes to its riskiest span, which no stock solver does. */
function fit(/** @type {Entity[]} */ entities, /** @type {number} */ word) {
  const zeros = () => Object.fromEntries(NAMES.map((name) => [name, 0]));
  const [weights, velocity] = [{ ...zeros(), word }, zeros()];
  for (let step = 0; step < 600; step++) {
    const gradient = zeros();
    for (const entity of entities) {
      const { features, risk } = riskiest(entity, weights);
      if (features) for (const name of NAMES) gradient[name] += (risk - entity.wrong) * features[name];
    }
    for (const name of NAMES.filter((name) => name !== "word")) {
      const slope = gradient[name] + (name === "bias" ? 0 : PENALTY * weights[name]);
      velocity[name] = 0.95 * velocity[name] - (0.5 * slope) / entities.length;
      weights[name] += velocity[name];
    }
  }
  return weights;
}

/** @returns {{ precision: number, recall: number, f1: number }} for finding the entities whose `wrong` is `is` */
function quality(entities, /** @type {number} */ threshold, is = true) {
  const found = entities.filter(({ risk }) => risk > threshold === is);
  const hits = found.filter(({ wrong }) => wrong === is).length;
  const [precision, recall] = [
    hits / found.length,
    hits / entities.filter(({ wrong }) => wrong === is).length,
  ];
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}

const { values, positionals } = parseArgs({
  options: { write: { type: "boolean" } },
  allowPositionals: true,
});
const entities = await readEntities(positionals[0], positionals[1]);
const word = wordWeight(positionals[2], positionals[3]);
const documents = [...new Set(entities.map(({ document }) => document))];
const byDocument = documents.map((id) => entities.filter(({ document }) => document === id));
for (let fold = 0; fold < FOLDS; fold++) {
  const weights = fit(byDocument.filter((_, i) => i % FOLDS !== fold).flat(), word);
  for (const entity of byDocument.filter((_, i) => i % FOLDS === fold).flat())
    entity.risk = riskiest(entity, weights).risk;
}

console.log(
  `${entities.length} entities in ${documents.length} summaries; ${entities.filter((e) => e.wrong).length} non-factual`,
);
for (const score of ["absent", "nll", "risk"]) {
  const areaOf = (sample) => rocArea(sample.map((entity) => ({ wrong: entity.wrong, score: entity[score] })));
  console.log(`ROC area of ${score}: ${withInterval(byDocument, areaOf, 3)}`);
}
for (const threshold of [0.1, 0.3, 0.5, 0.7]) {
  const { precision, recall, f1 } = quality(entities, threshold);
  const macro = (f1 + quality(entities, threshold, false).f1) / 2;
  console.log(
    `above ${threshold}: precision ${precision.toFixed(2)}, recall ${recall.toFixed(2)}, macro F1 ${macro.toFixed(2)}`,
  );
}

const lines = Object.entries(fit(entities, word)).map(
  ([name, weight]) => `  ${name}: ${Number(weight.toFixed(2))},\n`,
);
const file = `// Written by scripts/fit-review.js. risk.ts defines the features.\nexport const REVIEW_WEIGHTS = {\n${lines.join("")}};\n`;
if (values.write) writeFileSync(new URL("../src/check/review/weights.ts", import.meta.url), file);
else console.log(file);
