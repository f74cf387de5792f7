// Times sumscope beside transformers, CTranslate2, Captum, Inseq and ContextCite, on the same weights and text, on
// the CPU. Each of our results is checked against the peer's where both compute the same numbers.
//
//   npm run bench:peers [-- --only analysis,occlusion] [--tokens 300] [--python PATH] [--model M --lm M]
//                          [--checkout PATH]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { warmUp } from "#src/bench/stages.js";
import { open } from "#src/index.js";
import { askPeer } from "./ask-peer.js";
import { scratchFolder } from "./random-models.js";

/** @import { Costs, Document, ExplainOptions, SummaryRecord } from "#src/index.js" */
/** @import { PeerResult } from "./ask-peer.js" */
/** @typedef {{ record: SummaryRecord, costs: Costs, seconds: number }} Timed */

const REQUIREMENTS = [
  "torch==2.14.1",
  "transformers==4.57.6",
  "captum",
  "inseq==0.7.1",
  "ctranslate2",
  "context-cite",
];
const text = /** @type {const} */ ({ type: "string" });
const { values: flags } = parseArgs({
  options: { only: text, tokens: text, python: text, model: text, lm: text, checkout: text },
});

/** @returns {string} the interpreter of a new environment */
function installPeers() {
  const folder = scratchFolder();
  console.error(`Installing ${REQUIREMENTS.join(", ")}`);
  execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(join(folder, "bin/pip"), ["install", "--quiet", ...REQUIREMENTS], { stdio: "inherit" });
  return join(folder, "bin/python");
}

const python = flags.python ?? installPeers();
const scope = await open({ model: flags.model, lm: flags.lm, device: "cpu" });
const { tokenizer, architecture, shape } = scope.runtime.plan().checkpoints.summarizer;
const machine = await warmUp(scope);
const article = readFileSync("examples/benchmark.txt", "utf8").trim();
const summary =
  "A Norfolk town has voted to move its high street inland, away from a collapsing cliff, at a cost of £58m.";
console.log(
  `${machine.processor}, ${machine.threads} threads, fp32, ${machine.rate.toFixed(0)} GFLOP/s at large products\n`,
);
console.log("| work | peer | peer, s | sumscope, s | ratio | notes |\n| --- | --- | --- | --- | --- | --- |");

/** @type {(peer: string, ours: Timed) => Promise<PeerResult>} */
const ask = (peer, { record }) => askPeer(python, peer, scope, [record]);

/**
 * The best of three, as a peer gets the best of its batch sizes.
 * @type {(input: Document | SummaryRecord, options?: ExplainOptions) => Promise<Timed>}
 */
async function timeOurs(input, options = {}) {
  const runs = [];
  for (const start = performance.now(); runs.length < 3 && performance.now() - start < 30_000;) {
    /** @type {Costs} */
    let costs = {};
    const begun = performance.now();
    const record = await scope.explain(input, { ...options, onCosts: (_, all) => (costs = all) });
    runs.push({ record, costs, seconds: (performance.now() - begun) / 1000 });
  }
  return runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
}

/** @type {(work: string, name: string, peer: PeerResult, seconds: number, ours?: number[]) => void} */
function report(work, name, { values = [], ...peer }, seconds, ours) {
  const notes = [peer.batch && `batch ${peer.batch}`, peer.note];
  if (ours) {
    const gap =
      Math.max(...ours.map((value, i) => Math.abs(value - values[i]))) / Math.max(...ours.map(Math.abs));
    if (!(gap < 0.02) || ours.length !== values.length)
      throw new Error(`${name} disagrees on ${work}, by ${gap}`);
    notes.push(`agrees to ${gap.toExponential(0)}`);
  }
  const figures = [peer.seconds.toFixed(1), seconds.toFixed(1), `${(peer.seconds / seconds).toFixed(2)}x`];
  console.log(`| ${[work, name, ...figures, notes.filter(Boolean).join("; ")].join(" | ")} |`);
}

/** @type {(whole: string, count: number) => Promise<string>} the text, repeated or cut to so many tokens */
async function cut(whole, count) {
  const copies = Math.ceil(count / (await tokenizer.encode(whole)).length) + 1;
  return tokenizer.decode((await tokenizer.encode(`${whole} `.repeat(copies))).slice(0, count)).text;
}

/** @type {(record: SummaryRecord, method: string) => number[]} */
const scoresOf = ({ decisions }, method) =>
  decisions.flatMap(({ attribution }) => attribution?.[method] ?? []).map(Number);

/**
 * Times a method on the article's first tokens, for 16 decisions.
 * @type {(method: string, tokens: number, steps?: number) => Promise<Timed & { work: string, scores: number[] }>}
 */
async function timeMethod(method, tokens, steps) {
  const plain = await scope.explain({
    text: await cut(article, Number(flags.tokens ?? tokens)),
    summary: await cut(summary, 16),
  });
  const ours = await timeOurs(plain, { methods: [method], decisions: "all", steps });
  const scores = scoresOf(ours.record, method);
  return { ...ours, scores, work: `${method}, ${plain.source.tokens.length} x ${plain.decisions.length}` };
}

// The other tools are set up here for BART alone, and ContextCite takes only chat models.
const isBart = architecture.name === "bart";

/** @type {Record<string, () => Promise<void>>} */
const benchmarks = {
  async analysis() {
    const ours = await timeOurs({ text: article });
    const { source, decisions } = ours.record;
    const script = await ask("transformers-analysis", ours);
    const distances = [
      ...decisions.map(({ distance }) => distance.lm),
      ...decisions.map(({ distance }) => distance.empty),
    ];
    report(
      `default analysis, ${source.tokens.length} x ${decisions.length}`,
      "transformers",
      script,
      ours.seconds,
      distances,
    );
    const { seconds } = ours.costs.summary;
    report("its search", "transformers", { seconds: Number(script.generation) }, seconds);
  },
  async search() {
    if (!isBart) return;
    const ours = await timeOurs({ text: article });
    report("the search", "CTranslate2", await ask("ctranslate2-search", ours), ours.costs.summary.seconds);
  },
  async occlusion() {
    const ours = await timeMethod("occlusion", 45);
    report(ours.work, "transformers", await ask("transformers-occlusion", ours), ours.seconds, ours.scores);
    if (isBart) report(ours.work, "Inseq", await ask("inseq-occlusion", ours), ours.seconds);
  },
  async gradients() {
    if (!isBart) return;
    const ours = await timeMethod("integrated-gradients", 200, 16);
    const captum = await ask("captum-gradients", ours);
    report(ours.work, "Captum", captum, ours.seconds, ours.scores);
    const direct = await timeMethod("direct-gradients", 200);
    report(
      direct.work,
      "Captum's integrated gradients",
      { ...captum, note: "a different method" },
      direct.seconds,
    );
  },
  // Here the peers are our own: what every word's evidence costs beside the other ways, and beside the modes.
  async direct() {
    const plain = await timeOurs({ text: article });
    const { source, decisions } = plain.record;
    const work = `direct-gradients, ${source.tokens.length} x ${decisions.length}`;
    const { seconds } = await timeOurs(plain.record, { methods: ["direct-gradients"] });
    report(work, "our default analysis", { seconds: plain.seconds }, seconds);
    if (shape.kind === "decoder-only") return; // its integrated gradients would take hours
    const integrated = await timeOurs(plain.record, {
      methods: ["integrated-gradients"],
      decisions: "all",
      steps: 16,
    });
    report(
      work,
      "our integrated gradients",
      { seconds: integrated.seconds, note: "a different method, at 16 steps" },
      seconds,
    );
  },
  async evidence() {
    if (!isBart) return;
    const plain = await scope.explain({
      text: await cut(article, Number(flags.tokens ?? 500)),
      summary: await cut(summary, 64),
    });
    const ours = await timeOurs(plain, { methods: ["direct-gradients"] });
    const work = `direct-gradients, ${plain.source.tokens.length} x ${plain.decisions.length}`;
    const script = {
      ...(await ask("pytorch-direct", ours)),
      note: `${ours.costs["direct-gradients"].gflop.toFixed(0)} GFLOP`,
    };
    report(
      work,
      "a one-pass PyTorch script",
      script,
      ours.seconds,
      scoresOf(ours.record, "direct-gradients"),
    );
    if (!flags.checkout) return;
    const printed = execFileSync(process.execPath, ["scripts/bench/time-checkout.js", flags.checkout], {
      input: JSON.stringify(plain),
    });
    report(work, "the other checkout", { seconds: Number(String(printed)) }, ours.seconds);
  },
  // The peer does far less here: it gives the summary's log-probabilities, and neither modes nor evidence.
  async long() {
    if (shape.kind === "encoder-decoder") return;
    const document = {
      text: await cut(article, Number(flags.tokens ?? 8000)),
      summary: await cut(summary, 100),
    };
    const ours = await timeOurs(document, { methods: ["direct-gradients"], probing: false });
    const { source, decisions } = ours.record;
    const note = `${(process.resourceUsage().maxRSS / 2 ** 20).toFixed(2)} GB resident`;
    report(
      `modes and evidence, ${source.tokens.length} x ${decisions.length}`,
      "one pass of transformers",
      { ...(await ask("transformers-pass", ours)), note },
      ours.seconds,
      decisions.map(({ logProbability }) => logProbability.full),
    );
  },
  async embeddings() {
    if (!isBart) return;
    const ours = await timeMethod("integrated-gradients-embedding", 45, 16);
    report(ours.work, "Inseq", await ask("inseq-gradients", ours), ours.seconds);
  },
  async surrogate() {
    if (shape.kind === "encoder-decoder") return;
    const ours = await timeMethod("sentence-surrogate", 300);
    report(ours.work, "ContextCite", await ask("context-cite", ours), ours.seconds);
  },
};
for (const name of flags.only?.split(",") ?? Object.keys(benchmarks)) await benchmarks[name]();
await scope.close();
