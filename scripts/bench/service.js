// The service under load, on the tiny models. It fails if an answer is not that of a lone call, or a health check goes unanswered.
//   node scripts/bench/service.js [REQUESTS]
// 32 clients send mixed requests, half of them for streams, and abandon every tenth. Memory is read from Linux's /proc.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { seededUniforms } from "#src/base/random.js";
import { JUDGE, startService, TINY } from "./served.js";

const [REQUESTS, CLIENTS] = [Number(process.argv[2] ?? 2000), 32];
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

/** @returns {number} */
function residentMegabytes() {
  return Math.round(
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, "utf8"))?.[1]) / 1024,
  );
}

/** @type {unknown[]} */
const alone = [];
for (const question of QUESTIONS) alone.push(await ask(question, false));

const tally = { answered: 0, abandoned: 0, wrong: 0 };
/** @type {{ health: number[], megabytes: number[] }} */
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

/** Until the clients are done, and the server has let go of every request. @returns {Promise<void>} */
async function watchHealth() {
  for (let requests = 1; requests > 0 || next < REQUESTS + CLIENTS; await setTimeout(50)) {
    const asked = performance.now();
    ({ requests } = /** @type {{ requests: number }} */ (
      await (await fetch(`${service.url}/health`)).json()
    ));
    seen.health.push(Math.round(performance.now() - asked));
  }
}

const began = performance.now();
await Promise.all([watchHealth(), ...Array.from({ length: CLIENTS }, client)]);
const health = seen.health.toSorted((a, b) => a - b);
console.log(
  JSON.stringify({
    ...tally,
    seconds: Math.round((performance.now() - began) / 1000),
    megabytesByTenth: seen.megabytes,
    health: { checks: health.length, medianMs: health[health.length >> 1], worstMs: health.at(-1) },
  }),
);
service.stop();
process.exitCode = Number(tally.wrong > 0);
