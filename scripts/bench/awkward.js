// The clients that could stall a service: slow requests, damaged records, and connections that misbehave.
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout } from "node:timers/promises";
import { damagedCopies } from "./damage.js";
import { recordOf } from "./flood-texts.js";

/** @import { SummaryRecord } from "#src/index.js" */

const ARTICLE = {
  text: "Otters have returned.\nThe site is secret. Nobody was stung.",
  summary: "The otters are back",
};
const DAMAGED_RECORDS = 1000;

/** @type {(url: string, route: string, body: object | string) => Promise<Response>} */
const post = (url, route, body) =>
  fetch(`${url}/${route}`, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });

/** @type {(url: string, options: object) => Promise<SummaryRecord>} */
const explain = async (url, options) =>
  /** @type {SummaryRecord} */ (await (await post(url, "explain", { ...ARTICLE, options })).json());

/** Sends each of the requests that once held the main thread, and gives its status and its seconds. @type {(url: string) => Promise<Record<string, string>>} */
export async function sendSlowRequests(url) {
  const record = await explain(url, {});
  const [summary, lines] = [ARTICLE.summary, "A\n".repeat(99_000)];
  const sentences = Array.from({ length: 250 }, (_, i) => String(i % 10));
  const surrogate = { methods: ["sentence-surrogate"], decisions: "all", probing: false };
  /** @type {Record<string, [route: string, body: object | string, copies?: number]>} */
  const requests = {
    "99,000 carriage returns to cite": ["cite", { text: "a\r".repeat(99_000), summary }],
    "99,000 lines to cite, from 4 clients": ["cite", { text: lines, summary }, 4],
    "99,000 lines to explain": ["explain", { text: lines, summary, options: { probing: false } }],
    "99,000 lines as a summary": ["cite", { text: summary, summary: lines }],
    "20,000 sources": ["cite", { sources: Array(20_000).fill("It is."), summary }],
    "a report on 199,000 characters": ["report", { record: recordOf(record, "/".repeat(199_000), summary) }],
    "3.9 million numbers, from 8 clients": ["explain", `{"sentences":[${"0,".repeat(3_900_000)}0]}`, 8],
    "a body nested a million deep": ["explain", `{"fields":${"[".repeat(1e6)}${"]".repeat(1e6)}}`],
    "a surrogate of 250 sentences": ["explain", { sentences, summary, options: surrogate }],
  };
  /** @type {Record<string, string>} */
  const outcomes = {};
  for (const [name, [route, body, copies = 1]] of Object.entries(requests)) {
    const began = performance.now();
    const [reply] = await Promise.all(Array.from({ length: copies }, () => post(url, route, body)));
    await reply.arrayBuffer();
    outcomes[name] = `${reply.status} in ${((performance.now() - began) / 1000).toFixed(1)} s`;
  }
  return outcomes;
}

/** Sends damaged records to every route that takes one, and lists those that got a 500. @type {(url: string, count?: number) => Promise<string[]>} */
export async function sendDamagedRecords(url, count = DAMAGED_RECORDS) {
  const whole = { methods: ["attention"], decisions: "all", evaluate: true, fusion: true };
  const record = await explain(url, { ...whole, cite: true });
  /** @type {[route: string, options?: object][]} */
  const routes = [
    ["explain", whole],
    ["live/explain", { ...whole, cite: true }],
    ["cite"],
    ["what-if", { without: [1] }],
    ["report"],
    ["export", { table: "words" }],
    ["export", { table: "decisions" }],
  ];
  const faults = [];
  for (const [i, damaged] of [...damagedCopies(record, count)].entries()) {
    const [route, options] = routes[i % routes.length];
    const reply = await post(url, route, { record: damaged.record, options });
    const text = await reply.text();
    if (reply.status >= 500) faults.push(`/${route} with ${damaged.damage}: ${text}`);
  }
  return faults;
}

/** Pipelines requests, stalls uploads and reads nothing, and then drops all those connections. @type {(url: string) => Promise<void>} */
export async function misbehave(url) {
  const { host, hostname, port } = new URL(url);
  const body = JSON.stringify(ARTICLE);
  const request = `POST /explain HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const sent = [
    request.repeat(2),
    request.repeat(100),
    request.slice(0, -9),
    `GET / HTTP/1.1\r\nHost: ${host}\r\n\r\n`.repeat(5000),
  ];
  const connections = sent.flatMap((text) =>
    [0, 1, 20, 1000].map(async (milliseconds) => {
      const socket = connect(Number(port), hostname).on("error", () => {});
      await once(socket, "connect");
      socket.write(text);
      await setTimeout(milliseconds);
      socket.destroy();
    }),
  );
  await Promise.all(connections);
}
