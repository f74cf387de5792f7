// Checks a GPU: the agreement tests, then the benchmarks in each precision, as one table to send in. It needs no
// network: where the real models are not to be had, it uses random weights of their shapes, which take as long.
//
//   npm run check:cuda [-- data... --device cuda:1 --dtypes tf32,bf16 --articles 1024 --tokens 500 --python PATH]
//                      [--random --tokenizer FILE]
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "#src/base/errors.js";
import { benchStages, open, setup } from "#src/index.js";
import { DTYPES } from "#src/options/table.js";
import { runProgram } from "#src/setup/tools.js";
import { askPeer } from "./ask-peer.js";
import { rateOfRun, readTexts, writeData } from "./data-set.js";
import { scratchFolder, writeRandomBart } from "./random-models.js";

/** @import { ExplainOptions, OpenOptions, Scope, SummaryRecord } from "#src/index.js" */
/** @typedef {Record<string, string>} Column */

const TINY = { model: "test/fixtures/tiny/summarizer", lm: "test/fixtures/tiny/lm" };
const { values: flags, positionals: files } = parseArgs({
  options: {
    device: { type: "string", default: "cuda" },
    dtypes: { type: "string", default: DTYPES.join() },
    articles: { type: "string", default: "1024" },
    tokens: { type: "string", default: "500" },
    python: { type: "string", default: "python3" },
    random: { type: "boolean", default: false },
    tokenizer: { type: "string", default: join(TINY.model, "tokenizer.json") },
  },
  allowPositionals: true,
});
const { device, tokenizer } = flags;
/** The script is slow, and this many fill its largest batch. */
const SCRIPT_ARTICLES = 256;

async function randomModels() {
  const folder = scratchFolder();
  return {
    model: await writeRandomBart(
      join(folder, "large"),
      { width: 1024, heads: 16, inner: 4096, layers: 12 },
      tokenizer,
    ),
    lm: await writeRandomBart(
      join(folder, "base"),
      { width: 768, heads: 12, inner: 3072, layers: 6 },
      tokenizer,
    ),
  };
}

function bundledText() {
  const names = ["benchmark", "article", "benchmark"];
  return names.map((name) => readFileSync(`examples/${name}.txt`, "utf8")).join("\n");
}

/** @type {(articles: { text: string }[], options: OpenOptions) => Promise<Column>} */
async function timeRun(articles, options) {
  const folder = scratchFolder();
  const data = writeData(join(folder, "articles.jsonl"), articles.length, (i) => articles[i]);
  const rate = await rateOfRun(data, articles.length, { ...options, out: join(folder, "run") });
  return { "the same with `run`": rate.toFixed(2) };
}

/** @type {(scope: Scope, plain: SummaryRecord, options: ExplainOptions) => Promise<[SummaryRecord, number]>} */
async function timed(scope, plain, options) {
  if (device !== "cpu") await scope.explain(plain, options); // a GPU loads each kernel at its first use
  const start = performance.now();
  return [await scope.explain(plain, options), (performance.now() - start) / 1000];
}

/** @type {(scope: Scope, plain: SummaryRecord) => Promise<[Column, SummaryRecord]>} */
async function timeOcclusion(scope, plain) {
  const [record, whole] = await timed(scope, plain, { methods: ["occlusion"], decisions: "all" });
  const decisions = [plain.decisions.length >> 1];
  const [, slow] = await timed(scope, plain, { methods: ["occlusion"], decisions });
  const [, quick] = await timed(scope, plain, { methods: ["s+occlusion"], decisions });
  const column = {
    [`occlusion, ${plain.source.tokens.length} x ${plain.decisions.length}, s`]: whole.toFixed(2),
    "occlusion of one decision, s": slow.toFixed(2),
    "S+Occlusion of it, s": quick.toFixed(3),
  };
  return [column, record];
}

/** @type {(scope: Scope, records: SummaryRecord[], record: SummaryRecord) => Promise<Column>} */
async function timeScript(scope, records, record) {
  try {
    const analysis = await askPeer(flags.python, "transformers-analysis", scope, records);
    const occlusion = await askPeer(flags.python, "transformers-occlusion", scope, [record]);
    return {
      "transformers, articles a second": (records.length / analysis.seconds).toFixed(2),
      "transformers, occlusion, s": occlusion.seconds.toFixed(2),
    };
  } catch (error) {
    console.error(`The transformers script did not run: ${messageOf(error).trim().split("\n").at(-1)}`);
    return { "transformers, articles a second": "not run" };
  }
}

/** @type {(record: SummaryRecord, exact: SummaryRecord) => Column} */
function compare({ decisions }, exact) {
  const errors = decisions.map(({ attribution }, i) => {
    const [found, expected] = [attribution, exact.decisions[i].attribution].map((all) =>
      (all?.occlusion ?? []).map(Number),
    );
    return (
      Math.max(...found.map((score, at) => Math.abs(score - expected[at]))) /
      Math.max(...expected.map(Math.abs))
    );
  });
  const equal = decisions.filter(({ mode }, i) => mode === exact.decisions[i].mode);
  return {
    [`modes equal to ${exact.settings.dtype}'s`]: `${equal.length} of ${decisions.length}`,
    "median error of occlusion": `${(100 * errors.sort((a, b) => a - b)[errors.length >> 1]).toFixed(1)}%`,
  };
}

await setup({ ...TINY, device });
const real = !flags.random && (await setup({ device }).then(Boolean, () => false));
const tests = [
  "test/model/{analysis-reference,engine-search,attribution-*,engine-kept-sources,engine-addon,engine-precision,families-reference,checkpoints-adapters,check-cite}.test.js",
  ...(real ? ["test/real/reference.test.js"] : []),
];
const env = { ...process.env, SUMSCOPE_TEST_DEVICE: device };
const { status } = spawnSync(process.execPath, ["node_modules/.bin/ava", ...tests], {
  env,
  stdio: "inherit",
});
// The timings are of use even so, and a GPU may be hard to come by again.
if (status !== 0) process.exitCode = 1;

const models = real ? {} : await randomModels();
const texts = files.length > 0 ? await readTexts(files) : [bundledText()];
const longest = texts.reduce((long, text) => (text.length > long.length ? text : long));
const articles = Array.from({ length: Number(flags.articles) }, (_, i) => ({
  text: texts[i % texts.length],
}));
/** @type {Map<string, Column>} */
const columns = new Map();
/** @type {SummaryRecord | undefined} */
let exact;
let torch;
/** @type {Scope | undefined} */
let opened;

/** @type {(dtype: typeof DTYPES[number]) => Promise<Column>} */
async function timePrecision(dtype) {
  const options = { ...models, device, dtype, maxSourceTokens: Number(flags.tokens) };
  const scope = await open(options);
  opened = scope;
  // These warm the device up, and are the script's articles.
  const records = [];
  for await (const record of scope.explainAll(articles.slice(0, SCRIPT_ARTICLES))) records.push(record);
  const { seconds, busy, batches, mainThreadSeconds } = await benchStages(scope, articles);
  const direct = await benchStages(scope, articles, { methods: ["direct-gradients"] });
  // Every precision explains the first one's summary, so that the scores can be compared.
  const plain = await scope.explain(exact ?? { text: longest });
  const [occlusion, record] = await timeOcclusion(scope, plain);
  const { torchVersion, plainAttention } = scope.runtime.devices[0].engine;
  await scope.close();
  exact ??= record;
  torch = torchVersion;
  return {
    "articles a second": (articles.length / seconds).toFixed(2),
    ...(await timeRun(articles, options)),
    "articles a second, with direct-gradients": (articles.length / direct.seconds).toFixed(2),
    "device busy": `${(100 * busy).toFixed(0)}%`,
    "documents in a search": String(
      batches.find(({ operation }) => operation === "generate")?.rows.toFixed(0),
    ),
    "main thread for an article, ms": ((1000 * mainThreadSeconds) / articles.length).toFixed(1),
    "packed attention": device === "cpu" ? "no" : (plainAttention ?? "yes"),
    ...occlusion,
    ...compare(record, exact),
    ...(dtype.endsWith("16") && (await timeScript(scope, records, plain))),
  };
}

for (const dtype of DTYPES.filter((name) => flags.dtypes.split(",").includes(name))) {
  console.error(`Timing ${dtype}`);
  try {
    columns.set(dtype, await timePrecision(dtype));
  } catch (error) {
    columns.set(dtype, { failed: messageOf(error).split("\n")[0] });
    process.exitCode = 1;
    await opened?.close();
  }
}

const card = await runProgram(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]);
const weights = real ? "bart-large-cnn" : "random weights";
console.log(
  `\n${device} (${card.ok ? card.output.split("\n")[0] : "no GPU"}), torch ${torch}, ${weights}, ${articles.length} articles. The agreement tests ${status === 0 ? "passed" : "FAILED"}.\n`,
);
const names = new Set([...columns.values()].flatMap(Object.keys));
const rows = Array.from(names, (name) => [
  name,
  ...Array.from(columns.values(), (column) => column[name] ?? ""),
]);
const header = ["", ...columns.keys()];
for (const cells of [header, header.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
