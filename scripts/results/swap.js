// Gives a tenth of the pairs another pair's summary, and marks each row as `swapped` or not.
//
//   node scripts/results/swap.js pairs.jsonl > swapped.jsonl
import { seededUniforms } from "#src/base/random.js";
import { readRows } from "../rows.js";

/** @type {{ id: string, summary: string }[]} */
const pairs = readRows(process.argv[2]);
const draw = (/** @type {{ id: string }} */ { id }) => seededUniforms(1, "swap", id)[0];
const chosen = pairs.toSorted((a, b) => draw(a) - draw(b)).slice(0, Math.round(pairs.length / 10));
for (const pair of pairs) {
  const place = chosen.indexOf(pair);
  const { summary } = place < 0 ? pair : chosen[(place + 1) % chosen.length];
  console.log(JSON.stringify({ ...pair, summary, swapped: place >= 0 }));
}
