// What would a GPU wait for? A BART with the real tokenizer and depth, but almost no arithmetic, runs on the tests'
// stand-in device, which has a GPU's limits and counts what it is asked to do.
//
// The flag keeps Node from tidying its heap during each wait, which is seconds long here and short on a GPU.
//
//   node --no-memory-reducer scripts/bench/feeding.js ARTICLES.jsonl [--articles 1000] [--only analyse,occlude,store]
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { HubRepository } from "#src/checkpoints/hub.js";
import { Engine } from "#src/engine/engine.js";
import { open, run } from "#src/index.js";
import { counted, STAND_IN } from "../../test/stand-in/device.js";
import { rateOfRun, readTexts, writeData } from "./data-set.js";
import { scratchFolder, writeRandomBart } from "./random-bart.js";

const { values: flags, positionals } = parseArgs({
  options: { articles: { type: "string", default: "1000" }, only: { type: "string" } },
  allowPositionals: true,
});
const count = Number(flags.articles);
const folder = scratchFolder();
const texts = await readTexts(positionals);

const tokenizer = String(await (await HubRepository.open("facebook/bart-base", {})).file("tokenizer.json"));
const thin = { width: 16, heads: 2, inner: 16 };
// One thread computes, so that the main thread has a core of its own.
const options = {
  model: await writeRandomBart(join(folder, "model"), { ...thin, layers: 12 }, tokenizer),
  lm: await writeRandomBart(join(folder, "lm"), { ...thin, layers: 6 }, tokenizer),
  device: STAND_IN,
  threads: 1,
  maxSourceTokens: 500,
};

/**
 * The milliseconds that the main thread spent on a core, by Linux's count. Other threads and processes add nothing.
 * @type {(work: () => unknown) => Promise<number>}
 */
async function mainThread(work) {
  const spent = () => parseInt(readFileSync("/proc/thread-self/schedstat", "utf8")) / 1e6;
  const before = spent();
  await work();
  return spent() - before;
}

/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function analyseArticles() {
  let searches = 0;
  const { submit } = Engine.prototype;
  /** @type {typeof submit} */
  Engine.prototype.submit = function (operation, request) {
    if (operation === "generate") searches++;
    return submit.call(this, operation, request);
  };
  const data = writeData(join(folder, "articles.jsonl"), count, (i) => ({ text: texts[i % texts.length] }));
  const out = join(folder, "articles");
  let milliseconds = 0;
  const { kernels, waits } = await counted(async () => {
    milliseconds = await mainThread(() => run(data, { ...options, out }));
  });

  const lines = readFileSync(join(out, "records.jsonl"), "utf8").trim().split("\n");
  const parsing = [];
  for (let turn = 0; turn < 5; turn++)
    parsing.push(await mainThread(() => lines.forEach((line) => JSON.parse(line))));
  return {
    "main thread, ms for an article": milliseconds / count,
    "the same, in parses of its record": milliseconds / median(parsing),
    "mean documents in a search": count / searches,
    "kernel calls for an article": kernels / count,
    "blocking downloads for an article": waits / count,
  };
}

async function occlude() {
  const scope = await open(options);
  const long = texts.filter(({ length }) => length > 3000);
  /** @type {(articles: string[], maxSourceTokens: number) => Promise<number[]>} */
  async function timesFor(articles, maxSourceTokens) {
    const records = await Promise.all(articles.map((text) => scope.explain({ text }, { maxSourceTokens })));
    const times = [];
    for (const record of records)
      times.push(
        await mainThread(() =>
          scope.explain(record, { methods: ["occlusion"], decisions: "all", maxSourceTokens }),
        ),
      );
    return times;
  }
  await timesFor(long.slice(5, 25), 30); // so that the code is compiled, as it is in a data set
  const times = await timesFor(long.slice(0, 5), 500);
  await scope.close();
  return { "main thread, ms to occlude one article": median(times) };
}

/** A run that continues another, and has nothing to add, is all reading and storing. */
async function store() {
  const records = 4 * count; // so that loading the tokenizer is little of the time
  const data = writeData(join(folder, "short.jsonl"), records, (i) => ({
    text: `The bridge shut for ${i} days.`,
    summary: "It shut.",
  }));
  const [first, second] = [join(folder, "first"), join(folder, "second")];
  await run(data, { ...options, summaryField: "summary", out: first });
  return { "short records stored a second": await rateOfRun(first, records, { ...options, out: second }) };
}

console.log(`${cpus()[0].model}, Node ${process.version}, ${count} articles\n`);
/** @type {Record<string, () => Promise<Record<string, number>>>} */
const measures = { analyse: analyseArticles, occlude, store };
for (const measure of flags.only?.split(",") ?? Object.keys(measures)) {
  for (const [name, value] of Object.entries(await measures[measure]()))
    console.log(`| ${name} | ${value.toFixed(1)} |`);
}
