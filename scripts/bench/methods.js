// One method against each other of an evaluated run: the paired differences in Δ, with 95% intervals from resampling
// documents. Given DeFacto's labels too, how often each method's top sentence is the one that people marked.
//
//   node scripts/bench/methods.js METHOD RUN... [--evidence defacto.jsonl]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { ranking } from "../../dist/attribution/scores.js";
import { delta, TESTS } from "../../dist/evaluation/budgets.js";
import { openRecords } from "../../dist/index.js";
import { clean } from "../../dist/text/source.js";
import { interval } from "../resample.js";

const { values: flags, positionals } = parseArgs({
  options: { evidence: { type: "string" } },
  allowPositionals: true,
});
const [ours, ...paths] = positionals;
const run = await openRecords(paths);
const records = [];
for await (const record of run.records())
  records.push({ ...record, decisions: record.decisions.filter((d) => d.evaluation) });
records.sort((a, b) => a.id.localeCompare(b.id));

/** @type {(values: number[]) => number} */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** The mean over decisions of `measure(decision, record)`, and its interval. */
function estimate(/** @type {(decision: any, record: any) => number} */ measure) {
  const groups = records.map((record) => record.decisions.map((decision) => measure(decision, record)));
  const [low, high] = interval(groups, mean).map((value) => value.toFixed(2));
  return `${mean(groups.flat()).toFixed(2)} (${low} to ${high})`;
}

/** @type {(test: string, curves: Record<string, number[]>) => number} */
const gain = (test, curves) =>
  test === "mean" ? mean(TESTS.map((one) => gain(one, curves))) : delta(test, curves[test]);

console.log(
  `${ours} less each method, over ${records.flatMap((r) => r.decisions).length} decisions of ${records.length} documents`,
);
for (const method of run.settings.methods.filter((name) => name !== ours)) {
  const cells = [...TESTS, "mean"].map((test) =>
    estimate(({ evaluation }) => gain(test, evaluation[ours]) - gain(test, evaluation[method])),
  );
  console.log(`| ${[method, ...cells].join(" | ")} |`);
}

if (flags.evidence) {
  const rows = readFileSync(flags.evidence, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const marked = new Map(rows.map(({ id, evidence }) => [id, clean(evidence)]));
  console.log("\nThe share of decisions whose top sentence is the marked one");
  for (const method of run.settings.methods) {
    const share = estimate(({ sentenceAttribution }, { id, source }) => {
      const { start, end } = source.sentences[ranking(sentenceAttribution[method])[0]];
      const [found, evidence] = [source.text.slice(start, end), marked.get(id)];
      return Number(found.includes(evidence) || evidence.includes(found));
    });
    console.log(`| ${method} | ${share} |`);
  }
}
