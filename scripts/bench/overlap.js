// The speed and memory of `sumscope overlap`, start-up and indexing included. The corpus is the given files of
// JSON Lines over and over, through a pipe. Run it under `taskset -c 0` to hold it to one core.
//   node scripts/bench/overlap.js SUMMARIES MEGABYTES ARTICLES.jsonl...
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { BIN } from "../../test/support/cli.js";

const [summaries, megabytes, ...files] = process.argv.slice(2);
const articles = Buffer.concat(files.map((file) => readFileSync(file)));
const copies = Math.ceil((megabytes * 1e6) / articles.length);

const reportUsage = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;
const args = ["--import", reportUsage, BIN, "overlap", summaries, "--corpus", "-", "--json"];
const start = performance.now();
const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit", "pipe"] });
const [result, usage] = await Promise.all([
  json(child.stdout),
  json(child.stdio[3]),
  pipeline(Array(copies).fill(articles), child.stdin),
]);
const seconds = (performance.now() - start) / 1000;
const read = (copies * articles.length) / 1e6;

console.table({
  "summaries indexed": result.summaries,
  "summaries found": result.corpora[0].found.count,
  "MB read": Math.round(read),
  "MB a second": Math.round(read / seconds),
  "MB a second of CPU time": Math.round(read / ((usage.userCPUTime + usage.systemCPUTime) / 1e6)),
  "peak memory in MB": Math.round(usage.maxRSS / 1000),
});
