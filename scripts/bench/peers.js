// Times sumscope beside transformers, CTranslate2, Captum and Inseq, on the same weights and text, on the CPU.
// Each of our results is checked against the peer's where both compute the same numbers.
//
//   npm run bench:peers [-- --only analysis,occlusion] [--python PATH] [--model M --lm M]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { warmUp } from "../../dist/bench/stages.js";
import { open } from "../../dist/index.js";

const REQUIREMENTS = ["torch==2.14.1", "transformers==4.57.6", "captum", "inseq==0.7.1", "ctranslate2"];
const text = { type: "string" };
const { values: flags } = parseArgs({ options: { only: text, python: text, model: text, lm: text } });

/** @returns {string} the interpreter of a new environment, which is removed at exit */
function installPeers() {
  const folder = mkdtempSync(join(tmpdir(), "sumscope-peers-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  console.error(`Installing ${REQUIREMENTS.join(", ")}`);
  execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(join(folder, "bin/pip"), ["install", "--quiet", ...REQUIREMENTS], { stdio: "inherit" });
  return join(folder, "bin/python");
}

const python = flags.python ?? installPeers();
const scope = await open({ model: flags.model, lm: flags.lm, device: "cpu" });
const { tokenizer } = scope.loaded.models.summarizer.checkpoint;
const machine = await warmUp(scope);
const article = readFileSync("examples/benchmark.txt", "utf8").trim();
const summary =
  "A Norfolk town has voted to move its high street inland, away from a collapsing cliff, at a cost of £58m.";
console.log(
  `${machine.processor}, ${machine.threads} threads, fp32, ${machine.rate.toFixed(0)} GFLOP/s at large products\n`,
);
console.log("| work | peer | peer, s | sumscope, s | ratio | notes |\n| --- | --- | --- | --- | --- | --- |");

/** @type {(name: string, record: import("sumscope").SummaryRecord) => any} */
function askPeer(peer, { source, decisions, settings }) {
  const ids = source.tokens.map(({ id }) => id);
  const input = JSON.stringify({
    peer,
    model: settings.model.name,
    lm: settings.lm.name,
    threads: machine.threads,
    filler: settings.filler === "<pad>" ? tokenizer.pad : tokenizer.mask,
    source: ids,
    sentences: source.sentences.map(({ tokens }) => ids.slice(...tokens)),
    summary: decisions.map(({ id }) => id),
  });
  const output = execFileSync(python, ["-W", "ignore", "scripts/bench/peers.py"], {
    input,
    encoding: "utf8",
    stdio: "pipe",
  });
  return JSON.parse(output.trim().split("\n").at(-1));
}

/** The best of three, as a peer gets the best of its batch sizes. */
async function timeOurs(/** @type {object} */ input, /** @type {object} */ options = {}) {
  const runs = [];
  for (const start = performance.now(); runs.length < 3 && performance.now() - start < 30_000;) {
    let costs;
    const begun = performance.now();
    const record = await scope.explain(input, { ...options, onCosts: (_, all) => (costs = all) });
    runs.push({ record, costs, seconds: (performance.now() - begun) / 1000 });
  }
  return runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
}

/** @type {(work: string, name: string, peer: any, seconds: number, ours?: number[], extra?: string) => void} */
function report(work, name, peer, seconds, ours, extra) {
  const notes = [peer.batch && `batch ${peer.batch}`, peer.note, extra];
  if (ours) {
    const gap =
      Math.max(...ours.map((value, i) => Math.abs(value - peer.values[i]))) / Math.max(...ours.map(Math.abs));
    if (!(gap < 0.02) || ours.length !== peer.values.length)
      throw new Error(`${name} disagrees on ${work}, by ${gap}`);
    notes.push(`agrees to ${gap.toExponential(0)}`);
  }
  const figures = [peer.seconds.toFixed(1), seconds.toFixed(1), `${(peer.seconds / seconds).toFixed(2)}x`];
  console.log(`| ${[work, name, ...figures, notes.filter(Boolean).join("; ")].join(" | ")} |`);
}

/** Times a method on the article's first tokens, for 16 decisions. */
async function timeMethod(/** @type {string} */ method, /** @type {number} */ tokens) {
  const cut = async (whole, count) => tokenizer.decode((await tokenizer.encode(whole)).slice(0, count)).text;
  const plain = await scope.explain({ text: await cut(article, tokens), summary: await cut(summary, 16) });
  const { record, seconds, costs } = await timeOurs(plain, { methods: [method], decisions: "all" });
  const share = `${((100 * costs[method].gflop) / seconds / machine.rate).toFixed(0)}% of the rate`;
  return {
    record,
    seconds,
    share,
    work: `${method}, ${tokens} x 16`,
    scores: record.decisions.flatMap((d) => d.attribution[method]),
  };
}

const benchmarks = {
  async analysis() {
    const { record, seconds, costs } = await timeOurs({ text: article });
    const script = askPeer("transformers-analysis", record);
    const distances = ["lm", "empty"].flatMap((name) =>
      record.decisions.map(({ distance }) => distance[name]),
    );
    report(
      `default analysis, ${record.source.tokens.length} x ${record.decisions.length}`,
      "transformers",
      script,
      seconds,
      distances,
    );
    report("beam search", "transformers", { seconds: script.generation }, costs.summary.seconds);
    report("beam search", "CTranslate2", askPeer("ctranslate2-search", record), costs.summary.seconds);
  },
  async occlusion() {
    const { work, record, seconds, scores, share } = await timeMethod("occlusion", 45);
    report(work, "transformers", askPeer("transformers-occlusion", record), seconds, scores, share);
    report(work, "Inseq", askPeer("inseq-occlusion", record), seconds);
  },
  async gradients() {
    const { work, record, seconds, scores } = await timeMethod("integrated-gradients", 200);
    report(work, "Captum", askPeer("captum-gradients", record), seconds, scores);
  },
  async embeddings() {
    const { work, record, seconds } = await timeMethod("integrated-gradients-embedding", 45);
    report(work, "Inseq", askPeer("inseq-gradients", record), seconds);
  },
};
for (const name of flags.only?.split(",") ?? Object.keys(benchmarks)) await benchmarks[name]();
await scope.close();
