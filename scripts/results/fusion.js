// The share of fused decisions in a run with --fusion, under each denominator that the paper's "cases" could mean.
//
//   node scripts/results/fusion.js RUN...
import { openRecords } from "#src/index.js";
import { withInterval } from "../resample.js";

/** @import { Decision, SummaryRecord } from "#src/index.js" */

const run = await openRecords(process.argv.slice(2));
if (!run.settings.fusion) throw new Error("This run has no search for pairs. Make it with --fusion.");

/** @type {SummaryRecord[]} */
const records = [];
for await (const record of run.records()) records.push(record);
// The draws go by position, so a fixed order gives the same intervals however the run was sharded.
records.sort((a, b) => a.id.localeCompare(b.id));

/** @type {(decision: Decision) => boolean} */
const isFused = ({ pair }) => pair?.fused === true;

/** @type {Record<string, (decisions: Decision[]) => boolean[]>} a summary's cases, and whether each is fused */
const CASES = {
  "CTX-Hd decisions": (decisions) => decisions.filter(({ hard }) => hard).map(isFused),
  "CTX decisions": (decisions) => decisions.filter(({ mode }) => mode === "CTX").map(isFused),
  "all decisions": (decisions) => decisions.map(isFused),
  "summaries, with any fused decision": (decisions) => [decisions.some(isFused)],
};

/** @type {(cases: boolean[]) => number} */
const fusedAmong = (cases) => cases.filter(Boolean).length;

console.log("| Denominator | Fused | Percent |");
for (const [name, casesOf] of Object.entries(CASES)) {
  const groups = records.map(({ decisions }) => casesOf(decisions));
  const percent = withInterval(groups, (cases) => (100 * fusedAmong(cases)) / cases.length, 1);
  console.log(`| ${name} | ${fusedAmong(groups.flat())} of ${groups.flat().length} | ${percent} |`);
}
