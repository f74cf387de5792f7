// Adds what the models make of each claim to labelled rows of `id`, `text` and `summary`, so that fitting needs no model.
// A row with `claims` is read for its citations too.
//
//   node scripts/cite/read.js LABELS.jsonl [--dtype bf16] [--threads 1] > READINGS.jsonl
import { parseArgs } from "node:util";
import { mapInOrder } from "#src/analysis/in-order.js";
import { readersOf } from "#src/analysis/steps/cite.js";
import { open } from "#src/index.js";
import { DTYPES } from "#src/record.js";
import { Passages } from "#src/support/passages.js";
import { piecesOf, readClaim } from "#src/support/cite/reading.js";
import { claimsOf } from "#src/text/claims.js";
import { splitText } from "#src/text/source.js";
import { readRows } from "../rows.js";

const { values: flags, positionals } = parseArgs({
  options: { dtype: { type: "string" }, threads: { type: "string" } },
  allowPositionals: true,
});
const dtype = DTYPES.find((name) => name === flags.dtype);
const scope = await open({ citeOnly: true, dtype, threads: Number(flags.threads) || undefined });

const groups = mapInOrder(readRows(positionals[0]), { width: scope.concurrency }, (row, _, signal, stream) =>
  scope.call({ signal }, { id: row.id, stream }, async (context) => {
    const readers = await readersOf(context);
    const passages = new Passages(splitText(row.text, true));
    const pieces = await Promise.all(claimsOf(row.summary).map((claim) => piecesOf(claim, readers)));
    const readings = await Promise.all(
      pieces.flat().map((piece) => readClaim(piece, passages, readers, "claims" in row)),
    );
    return { ...row, readings, gflop: readers.meter.cost.gflop };
  }),
);
for await (const group of groups) for (const row of group) console.log(JSON.stringify(row));
await scope.close();
