// How well the columns of `export --table documents` find bad pairs. docs/fine-tuning.md has the commands.
// The labels are the rows of swap.js, or those of XEnt.
//
//   node scripts/results/screening.js LABELS.jsonl documents.csv
import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { rocArea } from "../fitting.js";
import { withInterval } from "../resample.js";
import { readRows } from "../rows.js";

/** @typedef {{ id: string, swapped?: boolean, entities?: { label: string }[] }} Labels */

const [labelsPath, tablePath] = process.argv.slice(2);
/** @type {Map<string, Labels>} */
const labels = new Map(readRows(labelsPath).map((row) => [row.id, row]));
/** @type {Record<string, string>[]} */
const table = parse(readFileSync(tablePath), { columns: true, bom: true });

/** @type {(label: RegExp) => (row: Labels) => boolean | undefined} */
const hasEntity = (label) => (row) => row.entities?.some((entity) => label.test(entity.label));
/** @type {Record<string, (row: Labels) => boolean | undefined>} */
const FAULTS = {
  "is swapped": ({ swapped }) => swapped,
  "has an entity that the source lacks": hasEntity(/^(Non-f|F)actual Hallucination$/),
  "has an entity that is false": hasEntity(/^(Non-factual|Intrinsic) Hallucination$/),
};

/** @type {(values: boolean[]) => number} */
const share = (values) => values.filter(Boolean).length / values.length;

for (const [fault, isFaulty] of Object.entries(FAULTS)) {
  const rows = table.flatMap((row) => {
    const wrong = isFaulty(labels.get(row.id) ?? { id: row.id });
    return wrong === undefined
      ? []
      : { wrong, gain: Number(row.source_gain), absent: Number(row.absent_names) };
  });
  if (rows.length === 0) continue;
  const [faulty, flagged] = [rows.filter(({ wrong }) => wrong), rows.filter(({ absent }) => absent > 0)];
  const rocOf = (/** @type {(row: (typeof rows)[0]) => number} */ scoreOf) =>
    withInterval(
      rows.map((row) => [{ wrong: row.wrong, score: scoreOf(row) }]),
      rocArea,
    );
  console.log(`\nThe summary ${fault}: ${faulty.length} of ${rows.length}`);
  console.table({
    "ROC area of a low source_gain": rocOf(({ gain }) => -gain),
    "ROC area of absent_names": rocOf(({ absent }) => absent),
    "precision of absent_names > 0": withInterval(
      flagged.map(({ wrong }) => [wrong]),
      share,
    ),
    "recall of absent_names > 0": withInterval(
      faulty.map(({ absent }) => [absent > 0]),
      share,
    ),
  });
}
