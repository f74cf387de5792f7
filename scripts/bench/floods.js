// Shows that reading a text takes time in proportion to its length. Each reader gets every flood at 20,000 characters,
// and its slowest few again at 200,000. It fails if ten times the text takes far more than ten times as long.
//
//   node scripts/bench/floods.js [--seed 1] [--mixtures 60] [--only NAME]
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { candidatesOf } from "#src/check/candidates.js";
import { citeSummary } from "#src/check/cite/cite.js";
import { ROOM } from "#src/check/cite/passages.js";
import { CITE_WEIGHTS } from "#src/check/cite/weights.js";
import { partsOf } from "#src/check/claims/claims.js";
import { SourceLookup } from "#src/check/sources.js";
import { openRecords } from "#src/index.js";
import { looksLikeList } from "#src/input/shapes.js";
import { pageOf } from "#src/page/html/views.js";
import { limitProblemOf } from "#src/record/document.js";
import { exportRows } from "#src/server/rows.js";
import { plainWordsOf } from "#src/text/plain-words.js";
import { splitText } from "#src/text/source.js";
import { tagSpans } from "#src/text/tags.js";
import { wordsOf } from "#src/text/words.js";
import { floodsOf, recordOf, tokensOf } from "./flood-texts.js";

const { values: flags } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    mixtures: { type: "string", default: "60" },
    only: { type: "string", default: "" },
  },
});
const [SHORT, LONG, RETRIED] = [20_000, 200_000, 2];
/** A quadratic reader takes 100 times as long. Collecting garbage makes a linear one take somewhat over 10. */
const MAX_RATIO = 30;
/** A shorter time is mostly noise, and a much longer one at the short length is not worth waiting for again. */
const [NOISE_MS, HOPELESS_MS] = [5, 5000];

const [MODEL] = await Readable.from(
  (await openRecords("test/fixtures/released/format-1-words/run")).records(),
).toArray();
for (const field of ["attribution", "sentenceAttribution", "evaluation", "pair"])
  delete MODEL.decisions[0][field];
const PLAIN = "A man from Leeds won 3 prizes in March. It is his first.";
const sources = new SourceLookup([{ id: "a", ...splitText(PLAIN, true) }]);
const checker = {
  ask: async () => -1,
  room: ROOM,
  weights: CITE_WEIGHTS,
  signal: new AbortController().signal,
};

/** Together they reach every parser and pattern that reads a user's text. @type {Record<string, (text: string) => unknown>} */
const READERS = {
  "limits and lists": (text) => [limitProblemOf({ text }), looksLikeList(text)],
  sentences: (text) => splitText(text, false),
  words: (text) => [wordsOf(text, tokensOf(text, 1)), plainWordsOf(text)],
  tags: (text) => tagSpans(text, tokensOf(text, 4)),
  "a source of cite": (text) => citeSummary([splitText(`${text} a`, true)], PLAIN, checker, text),
  claims: (text) => [...partsOf(text, { sources })],
  "words to check": (text) => candidatesOf(recordOf(MODEL, PLAIN, text)),
  "a source on the page": (text) => pageOf(recordOf(MODEL, text, PLAIN)),
  "a summary on the page": (text) => pageOf(recordOf(MODEL, PLAIN, text)),
  "exported decisions": (text) => exportRows(recordOf(MODEL, text, text), {}),
};

/** In milliseconds of this process's own processor time, so that other programs matter little. @type {(work: () => unknown) => Promise<number>} */
async function timeOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const floods = floodsOf(Number(flags.mixtures), Number(flags.seed));
console.log(`${floods.length} floods\n| reader | its slowest flood | ms at 20,000 | ms at 200,000 | ratio |`);
for (const [name, read] of Object.entries(READERS).filter(([name]) => name.includes(flags.only))) {
  await read(PLAIN.repeat(200));
  const timed = [];
  for (const flood of floods) timed.push({ flood, ms: await timeOf(() => read(flood.of(SHORT))) });
  for (const { flood, ms } of timed.sort((a, b) => b.ms - a.ms).slice(0, RETRIED)) {
    const short = ms > HOPELESS_MS ? ms : Math.min(ms, await timeOf(() => read(flood.of(SHORT))));
    const long = short > HOPELESS_MS ? Infinity : await timeOf(() => read(flood.of(LONG)));
    const ratio = long / Math.max(short, NOISE_MS);
    console.log(
      `| ${name} | ${flood.name} | ${short.toFixed(0)} | ${long.toFixed(0)} | ${ratio.toFixed(1)} |`,
    );
    if (ratio > MAX_RATIO) process.exitCode = 1;
  }
}
