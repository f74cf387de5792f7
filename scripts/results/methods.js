// One method against each other of an evaluated run: the paired difference in each test's Δ. Given the run's input from
// inputs.js, also how often each method's top sentence is the one that DeFacto's annotators marked.
//
//   node scripts/results/methods.js METHOD RUN... [--evidence short.jsonl]
import { parseArgs } from "node:util";
import { ranking } from "#src/attribution/scores.js";
import { delta, meanDelta, TESTS } from "#src/evaluation/budgets.js";
import { openRecords } from "#src/index.js";
import { clean } from "#src/text/source.js";
import { withInterval } from "../resample.js";
import { readRows } from "../rows.js";

/** @import { Curves, Decision, SummaryRecord } from "#src/index.js" */

const { values: flags, positionals } = parseArgs({
  options: { evidence: { type: "string" } },
  allowPositionals: true,
});
const [ours, ...paths] = positionals;
const run = await openRecords(paths);
/** @type {SummaryRecord[]} */
const records = [];
for await (const record of run.records())
  records.push({ ...record, decisions: record.decisions.filter(({ evaluation }) => evaluation) });
records.sort((a, b) => a.id.localeCompare(b.id));

/** @type {(measure: (decision: Decision, record: SummaryRecord) => number) => string} its mean over the decisions */
function estimate(measure) {
  const groups = records.map((record) => record.decisions.map((decision) => measure(decision, record)));
  return withInterval(groups, (values) => values.reduce((sum, value) => sum + value, 0) / values.length);
}

/** @type {((curves: Curves) => number)[]} */
const GAINS = [
  ...TESTS.map((test) => (/** @type {Curves} */ curves) => delta(test, curves[test])),
  meanDelta,
];

console.log(`| ${ours} minus | ${TESTS.join(" | ")} | mean |`);
for (const method of run.settings.methods.filter((name) => name !== ours)) {
  const cells = GAINS.map((gain) =>
    estimate(({ evaluation = {} }) => gain(evaluation[ours]) - gain(evaluation[method])),
  );
  console.log(`| ${[method, ...cells].join(" | ")} |`);
}

if (flags.evidence) {
  const marked = new Map(readRows(flags.evidence).map(({ id, evidence }) => [id, clean(evidence)]));
  console.log("\nThe share of decisions whose top sentence is the marked one");
  for (const method of run.settings.methods) {
    const share = estimate(({ sentenceAttribution = {} }, { id, source }) => {
      const { start, end } = source.sentences[ranking(sentenceAttribution[method])[0]];
      const [found, evidence] = [source.text.slice(start, end), String(marked.get(id))];
      return Number(found.includes(evidence) || evidence.includes(found));
    });
    console.log(`| ${method} | ${share} |`);
  }
}
