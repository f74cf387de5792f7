// Rebuilds the inputs of docs/results.md from the public data sets. Their texts are not ours to ship, so samples.json has
// only each article's id and a digest of its text.
//
//   node scripts/results/inputs.js CNNDM_VALIDATION DEFACTO.jsonl... --out FOLDER
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readDocuments } from "#src/index.js";
import { readRows } from "../rows.js";

const { values: flags, positionals } = parseArgs({
  options: { out: { type: "string", default: "." } },
  allowPositionals: true,
});
const [cnndm, ...defacto] = positionals;

/** @type {(text: string) => string} of the ASCII letters and digits, since copies differ in blanks and encoding */
const digestOf = (text) =>
  createHash("sha256")
    .update(text.replace(/[^a-z\d]/gi, ""))
    .digest("hex")
    .slice(0, 10);

/** @type {Map<string, { text: string, summary?: string, evidence?: string }>} */
const articles = new Map();
for await (const document of readDocuments(cnndm))
  if ("text" in document && document.text) articles.set(digestOf(document.text), { text: document.text });
for (const { article, candidate, feedback } of defacto.flatMap(readRows))
  articles.set(digestOf(article), { text: article, summary: candidate, evidence: feedback.evidence });

/** @type {Record<string, Record<string, string>>} for each file, the digest of each id */
const samples = JSON.parse(readFileSync(new URL("samples.json", import.meta.url), "utf8"));
mkdirSync(flags.out, { recursive: true });
for (const [name, sample] of Object.entries(samples)) {
  const lines = Object.entries(sample).map(([id, digest]) => {
    if (!articles.has(digest)) throw new Error(`The given files lack the article "${id}" of ${name}.`);
    return `${JSON.stringify({ id, ...articles.get(digest) })}\n`;
  });
  writeFileSync(join(flags.out, name), lines.join(""));
  console.log(`${join(flags.out, name)}: ${lines.length} articles`);
}
