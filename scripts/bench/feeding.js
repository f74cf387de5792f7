// What would a GPU wait for? A BART with the real tokenizer and depth, but almost no arithmetic, runs on the tests'
// stand-in device, which has a GPU's limits and counts what it is asked to do.
//
// The flag keeps Node from tidying its heap during each wait, which is seconds long here and short on a GPU.
//
//   node --no-memory-reducer scripts/bench/feeding.js ARTICLES.jsonl [--articles 1000] [--only analyse,direct,occlude,store]
//
// With `--device cuda`, under test/cuda-mock/run.js, it is much quicker, and counts no kernel calls.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { HubRepository } from "#src/checkpoints/hub.js";
import { Engine } from "#src/engine/engine.js";
import { open, run } from "#src/index.js";
import { rateOfRun, readTexts, writeData } from "./data-set.js";
import { scratchFolder, writeRandomBart } from "./random-models.js";

const { values: flags, positionals } = parseArgs({
  options: {
    articles: { type: "string", default: "1000" },
    only: { type: "string" },
    device: { type: "string", default: "privateuseone:0" },
  },
  allowPositionals: true,
});
const standIn = flags.device === "cuda" ? undefined : await import("../../test/stand-in/device.js");
const count = Number(flags.articles);
const folder = scratchFolder();
const texts = await readTexts(positionals);

const tokenizer = String(await (await HubRepository.open("facebook/bart-base", {})).file("tokenizer.json"));
const thin = { width: 16, heads: 2, inner: 16 };
// One thread computes, so that the main thread has a core of its own.
const options = {
  model: await writeRandomBart(join(folder, "model"), { ...thin, layers: 12 }, tokenizer),
  lm: await writeRandomBart(join(folder, "lm"), { ...thin, layers: 6 }, tokenizer),
  device: flags.device,
  threads: 1,
  maxSourceTokens: 500,
};

/** The milliseconds that the main thread has spent on a core, by Linux's count. Other threads and processes add nothing. */
const spent = () => parseInt(readFileSync("/proc/thread-self/schedstat", "utf8")) / 1e6;

/** @type {(work: () => unknown) => Promise<number>} */
async function mainThread(work) {
  const before = spent();
  await work();
  return spent() - before;
}

/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

let searches = 0;
const { submit } = Engine.prototype;
/** @type {typeof submit} */
Engine.prototype.submit = function (operation, request) {
  if (operation === "generate") searches++;
  return submit.call(this, operation, request);
};

/**
 * The main thread's milliseconds: to read the data and load the models, and then for each article.
 * @type {(out: string, methods: string[]) => Promise<{ start: number, each: number }>}
 */
async function timeRun(out, methods) {
  const data = writeData(join(folder, "articles.jsonl"), count, (i) => ({ text: texts[i % texts.length] }));
  searches = 0;
  const before = spent();
  let begun = 0;
  await run(data, { ...options, methods, out, onCounts: () => (begun ||= spent()) });
  return { start: begun - before, each: (spent() - begun) / count };
}

async function analyseArticles() {
  const out = join(folder, "articles");
  const before = standIn?.standIn.read();
  const { start, each } = await timeRun(out, []);
  const after = standIn?.standIn.read();

  const lines = readFileSync(join(out, "records.jsonl"), "utf8").trim().split("\n");
  let parsing = Infinity;
  for (let turn = 0; turn < 5; turn++)
    parsing = Math.min(parsing, await mainThread(() => lines.forEach((line) => JSON.parse(line))));
  return {
    "main thread, ms to start": start,
    "main thread, ms for an article": each,
    "the same, in parses of its record": (each * count) / parsing,
    "the same, with its share of the start": (each * count + start) / parsing,
    "kB of that record": lines.reduce((sum, { length }) => sum + length, 0) / count / 1000,
    "mean documents in a search": count / searches,
    ...(before &&
      after && {
        "kernel calls for an article": (after.kernels - before.kernels) / count,
        "blocking downloads for an article": (after.waits - before.waits) / count,
      }),
  };
}

async function direct() {
  const { each } = await timeRun(join(folder, "direct"), ["direct-gradients"]);
  return { "main thread, ms for an article with direct-gradients": each };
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
const measures = { analyse: analyseArticles, direct, occlude, store };
for (const measure of flags.only?.split(",") ?? Object.keys(measures)) {
  for (const [name, value] of Object.entries(await measures[measure]()))
    console.log(`| ${name} | ${value.toFixed(2)} |`);
}
