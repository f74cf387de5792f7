// The service under load, on the tiny models. Memory is read from Linux's /proc.
//   node scripts/bench/service.js [--requests 2000] [--mixed-only]
// First 32 clients send mixed requests, half of them for streams, and abandon every tenth. Then come the clients of
// awkward.js. It fails if an answer is not that of a lone call, a damaged record gets a 500, a place stays taken, or
// the health route takes a second.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { seededUniforms } from "#src/base/random.js";
import { misbehave, sendDamagedRecords, sendSlowRequests } from "./awkward.js";
import { JUDGE, startService, TINY } from "./served.js";

const { values: flags } = parseArgs({
  options: { requests: { type: "string", default: "2000" }, "mixed-only": { type: "boolean" } },
});
const [REQUESTS, CLIENTS] = [Number(flags.requests), 32];
/** Rounding differs with a batch's shape. */
const TOLERANCE = 1e-3;

/** @type {{ id: string, text: string }[]} */
const articles = readFileSync("examples/articles.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
/** @type {[route: string, body: object][]} */
const QUESTIONS = articles.flatMap(({ id, text }) => {
  const document = { id, text, summary: text.slice(0, text.indexOf(" ", 60)) };
  return /** @type {[string, object][]} */ ([
    ["explain", document],
    ["explain", { id, text, options: { minLength: 8, maxLength: 16 } }],
    ["explain", { ...document, options: { methods: ["direct-gradients"] } }],
    ["cite", document],
    ["what-if", { ...document, options: { without: [1] } }],
    ["what-if", { ...document, options: { without: [99] } }], // is refused
  ]);
});

const service = await startService([...TINY, "--judge", JUDGE, "--threads", "1"]);

/** @type {(question: [string, object], streams: boolean, signal?: AbortSignal) => Promise<unknown>} */
async function ask([route, body], streams, signal) {
  const headers = { accept: streams ? "text/event-stream" : "application/json" };
  const reply = await fetch(`${service.url}/${route}`, {
    method: "POST",
    body: JSON.stringify(body),
    headers,
    signal,
  });
  const text = await reply.text();
  return [
    reply.status,
    JSON.parse(streams && reply.ok ? text.slice(text.lastIndexOf("\ndata: ") + 7) : text),
  ];
}

/** @type {(got: any, wanted: any) => boolean} */
function agree(got, wanted) {
  if (typeof wanted === "number") return Math.abs(got - wanted) <= TOLERANCE * Math.max(1, Math.abs(wanted));
  if (typeof wanted !== "object" || wanted === null) return got === wanted;
  return Object.keys({ ...got, ...wanted }).every((key) => agree(got?.[key], wanted[key]));
}

/** @returns {number | undefined} */
function residentMegabytes() {
  if (process.platform !== "linux") return undefined;
  return Math.round(
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, "utf8"))?.[1]) / 1024,
  );
}

/** @type {unknown[]} */
const alone = [];
for (const question of QUESTIONS) alone.push(await ask(question, false));

const tally = { answered: 0, abandoned: 0, wrong: 0 };
/** @type {{ health: number[], megabytes: (number | undefined)[] }} */
const seen = { health: [], megabytes: [] };
let next = 0;

/** @returns {Promise<void>} */
async function client() {
  for (let i; (i = next++) < REQUESTS;) {
    const [which, streams, patience] = seededUniforms(3, "request", i);
    const index = Math.floor(which * QUESTIONS.length);
    if (i % 10 === 9) {
      await ask(QUESTIONS[index], streams < 0.5, AbortSignal.timeout(Math.ceil(300 * patience))).catch(
        () => {},
      );
      tally.abandoned++;
    } else tally[agree(await ask(QUESTIONS[index], streams < 0.5), alone[index]) ? "answered" : "wrong"]++;
    if ((i + 1) % (REQUESTS / 10) === 0) seen.megabytes.push(residentMegabytes());
  }
}

/** @returns {Promise<number>} how many places are still taken, once the server has had some seconds to let go */
async function leakedPlaces() {
  for (let tries = 0; ; tries++, await setTimeout(100)) {
    const { requests } = /** @type {{ requests: number }} */ (
      await (await fetch(`${service.url}/health`)).json()
    );
    if (requests === 0 || tries === 100) return requests;
  }
}

// The watcher has a thread of its own, so that it does not count the time in which this one builds a large body.
const watcher = new Worker(new URL("health-watcher.js", import.meta.url), { workerData: service.url });
watcher.on("message", (milliseconds) => seen.health.push(milliseconds));
const began = performance.now();
await Promise.all(Array.from({ length: CLIENTS }, client));
const seconds = Math.round((performance.now() - began) / 1000);
const awkward = flags["mixed-only"]
  ? undefined
  : { slow: await sendSlowRequests(service.url), faults: await sendDamagedRecords(service.url) };
if (awkward) await misbehave(service.url);
const leaked = await leakedPlaces();
await watcher.terminate();

const health = seen.health.toSorted((a, b) => a - b);
const worstMs = health.at(-1) ?? Infinity;
const timing = { checks: health.length, medianMs: health[health.length >> 1], worstMs };
const memory = { megabytesByTenth: seen.megabytes, megabytesAtEnd: residentMegabytes() };
console.log(JSON.stringify({ ...tally, seconds, ...awkward, leaked, ...memory, health: timing }, null, 1));
service.stop();
const isStalled = awkward !== undefined && (awkward.faults.length > 0 || worstMs >= 1000);
process.exitCode = Number(tally.wrong > 0 || leaked > 0 || isStalled);
