// `cite` beside a batched transformers script that is handed the same judge and rows. Their answers must agree.
//
//   node scripts/bench/judge.js SUMMARIES.jsonl [--summaries 3] [--python PATH]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Runtime } from "#src/runtime/runtime.js";
import { checkerOf } from "#src/check/judge.js";
import { citeSummary, FITTED_JUDGE } from "#src/check/cite/cite.js";
import { splitText } from "#src/text/source.js";
import { readRows } from "../rows.js";

const { values: flags, positionals } = parseArgs({
  options: { summaries: { type: "string", default: "3" }, python: { type: "string", default: "python3" } },
  allowPositionals: true,
});
/** @type {{ text: string, summary: string }[]} */
const documents = readRows(positionals[0]).slice(0, Number(flags.summaries));
const runtime = await Runtime.open({ citeOnly: true, device: "cpu" });

/** @type {{ passage: string, claim: string, logOdds: number }[]} */
const asked = [];
const seconds = await runtime.judge({ interactive: false }, async (context) => {
  const checker = checkerOf(context);
  await checker.ask("It rained.", "It was wet.");
  /** @type {typeof checker.ask} */
  async function ask(passage, claim) {
    const logOdds = await checker.ask(passage, claim);
    asked.push({ passage, claim, logOdds });
    return logOdds;
  }
  const start = performance.now();
  await Promise.all(
    documents.map(({ text, summary }) => citeSummary([splitText(text, true)], summary, { ...checker, ask })),
  );
  return (performance.now() - start) / 1000;
});

const { judge } = runtime.checkpoints;
assert(judge);
const rows = await Promise.all(asked.map(({ passage, claim }) => judge.rowOf(passage, claim)));
const task = { judge: FITTED_JUDGE, threads: runtime.device.threads, rows };
await runtime.close();
const output = execFileSync(flags.python, ["-B", "scripts/bench/judge.py"], {
  input: JSON.stringify(task, (_, value) => (value instanceof Int32Array ? [...value] : value)),
  encoding: "utf8",
  stdio: "pipe",
});
/** @type {{ seconds: number, batch: number, values: number[] }} */
const peer = JSON.parse(output);
const gap = Math.max(...asked.map(({ logOdds }, i) => Math.abs(logOdds - peer.values[i])));
assert(gap < 0.01, `The log-odds differ by ${gap}.`);
console.table({
  processor: `${cpus()[0].model}, ${task.threads} threads, fp32`,
  "summaries, questions": `${documents.length}, ${asked.length}`,
  "sumscope, s": seconds.toFixed(1),
  "transformers, s": `${peer.seconds.toFixed(1)} at batch size ${peer.batch}`,
  ratio: (peer.seconds / seconds).toFixed(2),
});
