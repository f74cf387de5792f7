// Adds what the models make of each claim to labelled rows of `id`, `text` and `summary`, so that fitting needs no model.
// A row with `claims` is read for its citations too.
//
//   node scripts/cite/read.js LABELS.jsonl [--dtype bf16] [--threads 1] > READINGS.jsonl
import { parseArgs } from "node:util";
import { pMapIterable } from "p-map";
import { readersOf } from "#src/analysis/steps/cite.js";
import { Runtime } from "#src/analysis/runtime.js";
import { DTYPES } from "#src/options/table.js";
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
const runtime = await Runtime.open({ citeOnly: true, dtype, threads: Number(flags.threads) || undefined });

/** @type {(row: ReturnType<typeof readRows>[0]) => Promise<object>} */
const read = (row) =>
  runtime.call(runtime.plan(), { id: row.id, interactive: false }, async (context) => {
    const readers = await readersOf(context);
    const passages = new Passages(splitText(row.text, true));
    const pieces = await Promise.all(claimsOf(row.summary).map((claim) => piecesOf(claim, readers)));
    const readings = await Promise.all(
      pieces.flat().map((piece) => readClaim(piece, passages, readers, "claims" in row)),
    );
    return { ...row, readings, gflop: readers.meter.cost.gflop };
  });
const { concurrency } = runtime;
for await (const row of pMapIterable(readRows(positionals[0]), read, { concurrency }))
  console.log(JSON.stringify(row));
await runtime.close();
