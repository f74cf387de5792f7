// The report of a run the size of XSum's validation set: the time to build it, its size, and the time to open it.
//   node scripts/bench/report.js [METHOD]
// The tiny model explains 200 made-up articles of XSum's size. The run is 55 copies of each, scattered over the map.
//   node scripts/bench/report.js --long
// The same for one made-up document of 8,000 source tokens by 200 summary tokens, with scores for every pair.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { isHard, modeOf } from "../../dist/ablation/regions.js";
import { drawFigure, open, wordScores } from "../../dist/index.js";
import { seededUniforms } from "../../dist/base/random.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { launch } from "../../test/support/browser.js";
import { sumscope } from "../../test/support/cli.js";
import { longRecord } from "../../test/support/long-record.js";
import { TINY } from "../../test/support/tiny.js";

const [ORIGINALS, DOCUMENTS, SENTENCES] = [200, 11_000, 20];
const WORDS =
  `the a of to in and on for with by from after council bridge river town school said opened closed
  new old first last year week Monday Friday police court club match plan work cost people three ten will has`.split(
    /\s+/,
  );

function sentence(length, ...key) {
  const words = seededUniforms(length, ...key).map((u) => WORDS[Math.floor(u * WORDS.length)]);
  return `The ${words.join(" ")}.`;
}

async function explainOriginals(methods) {
  const scope = await open({ ...TINY, threads: 1, methods, decisions: "all" });
  const documents = Array.from({ length: ORIGINALS }, (_, i) => ({
    sentences: Array.from({ length: SENTENCES }, (_, k) => sentence(10, i, k)),
    summary: sentence(14, i, "summary"),
  }));
  const records = [];
  for await (const record of scope.explainAll(documents)) records.push(record);
  await scope.close();
  return records;
}

/** Evenly spread points fill every cell of the map, which is the most that it can have to draw. */
function copyOf(record, id) {
  const uniforms = seededUniforms(3 * record.decisions.length, id).map((u) => Number(u.toPrecision(6)));
  const decisions = record.decisions.map((decision, i) => {
    const [x, y, best] = uniforms.slice(3 * i, 3 * i + 3);
    const distance = { lm: 2 * x, empty: 2 * y };
    const mode = modeOf(distance.lm, distance.empty);
    const sentences = decision.sentences.with(i % decision.sentences.length, best);
    return { ...decision, distance, mode, sentences, hard: isHard(mode, sentences) };
  });
  return { ...record, id, decisions };
}

async function seconds(work) {
  const start = performance.now();
  await work();
  return Number(((performance.now() - start) / 1000).toFixed(2));
}

/** Each visit has a browser of its own, so nothing is warm but the disk's cache. */
async function inBrowser(visit) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    return await visit(page, async (selector) => {
      await page.waitForFunction((query) => globalThis.document.querySelector(query), selector);
      await page.evaluate(
        () => new Promise((done) => globalThis.requestAnimationFrame(() => setTimeout(done))),
      );
    });
  } finally {
    await browser.close();
  }
}

function timeOpening(path) {
  return inBrowser(async (page, painted) => {
    return {
      "map drawn, s": await seconds(async () => {
        await page.goto(pathToFileURL(path).href, { waitUntil: "commit" });
        await painted(".map canvas");
      }),
      "then the rest of the file, s": await seconds(() => page.waitForLoadState()),
      "then a filter, s": await seconds(async () => {
        await page.locator("input[type=search]").fill("bridge");
        await painted(".tally button");
      }),
      "then a click to evidence, s": await seconds(async () => {
        await page.locator(".decisions a").first().click();
        await painted(".guesses");
      }),
    };
  });
}

const STEPS = 10;

function timeLongDocument(path) {
  return inBrowser(async (page, painted) => ({
    "article lit, s": await seconds(async () => {
      await page.goto(`${pathToFileURL(path).href}#document=long&decision=0`, { waitUntil: "commit" });
      await painted(".article [data-best]");
    }),
    [`then ${STEPS} steps to the next word, s`]: await seconds(async () => {
      for (let word = 1; word <= STEPS; word++) {
        await page.keyboard.press("ArrowRight");
        await painted(`.summary .word:nth-of-type(${word + 1})[aria-current]`);
      }
    }),
    "then the matrix, s": await seconds(async () => {
      await page.evaluate(() => globalThis.document.querySelector(".matrix-card").scrollIntoView());
      await painted(".matrix svg");
    }),
  }));
}

async function timeReport(run, out) {
  return seconds(async () => {
    const { status, stderr } = await sumscope(["report", run, "--out", out]);
    if (status !== 0) throw new Error(stderr);
    console.log(stderr);
  });
}

async function benchLongDocument(run, out) {
  const record = longRecord(8000, 200);
  await writeFile(run, `${JSON.stringify(record)}\n`);
  let matrix = "";
  console.table({
    "wordScores, s": await seconds(() => wordScores(record, "direct-gradients")),
    "terminal, s": await seconds(() => renderExplanation(record, { colour: false, width: 100 })),
    "matrix figure, s": await seconds(() => (matrix = drawFigure(record, { matrix: true }))),
    "matrix figure, MB": Math.round(matrix.length / 1e5) / 10,
    "built, s": await timeReport(run, out),
    "report, MB": Math.round((await stat(out)).size / 1e5) / 10,
    "load on the machine": Number(loadavg()[0].toFixed(1)),
  });
  console.table([await timeLongDocument(out), await timeLongDocument(out), await timeLongDocument(out)]);
}

async function benchLargeRun(run, out, methods) {
  const originals = await explainOriginals(methods);
  const mean = (size) => originals.reduce((sum, record) => sum + size(record), 0) / ORIGINALS;
  await pipeline(function* () {
    for (let i = 0; i < DOCUMENTS; i++)
      yield `${JSON.stringify(copyOf(originals[i % ORIGINALS], `d${i}`))}\n`;
  }, createWriteStream(run));

  const built = await timeReport(run, out);
  console.table({
    documents: DOCUMENTS,
    decisions: Math.round(DOCUMENTS * mean(({ decisions }) => decisions.length)),
    "source tokens, mean": Math.round(mean(({ source }) => source.tokens.length)),
    "records, MB": Math.round((await stat(run)).size / 1e6),
    "built, s": built,
    "report, MB": Math.round((await stat(out)).size / 1e5) / 10,
    "load on the machine": Number(loadavg()[0].toFixed(1)),
  });
  console.table([await timeOpening(out), await timeOpening(out), await timeOpening(out)]);
}

const folder = await mkdtemp(join(tmpdir(), "sumscope-"));
const [run, out] = [join(folder, "records.jsonl"), join(folder, "report.html")];
try {
  if (process.argv[2] === "--long") await benchLongDocument(run, out);
  else await benchLargeRun(run, out, process.argv.slice(2));
} finally {
  await rm(folder, { recursive: true });
}
