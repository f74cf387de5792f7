import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { serve } from "../../dist/index.js";
import { BIN } from "./cli.js";
import { openTiny } from "./scopes.js";
import { JUDGE, TINY_FLAGS } from "./tiny.js";

/** Seconds of work for the tiny models. */
export const SLOW = {
  text: "The otters eat the trout. ".repeat(100),
  summary: "The otters eat.",
  options: { methods: ["occlusion"], decisions: "all" },
};

/** A server on the tiny models, in this process. */
export async function serveTiny(t, options = {}, models = {}) {
  const scope = await openTiny(t, { judge: JUDGE, minLength: 4, maxLength: 14, ...models });
  const service = await serve(scope, { port: 0, token: "", ...options });
  t.teardown(() => scope.close().then(service.close));
  return { scope, ...service };
}

/** The command. `ended` gives its exit status and all that it wrote to standard error. */
export async function startServer(t, flags = [], env = {}) {
  const child = spawn(process.execPath, [BIN, "serve", "--port", "0", ...TINY_FLAGS, ...flags], {
    env: { ...process.env, SUMSCOPE_TOKEN: "", ...env },
  });
  t.teardown(() => child.kill("SIGKILL"));
  const ended = Promise.all([once(child, "exit"), text(child.stderr)]).then(([[status, signal], stderr]) => ({
    status: status ?? signal,
    stderr,
  }));
  const [line] = await Promise.race([
    once(child.stdout, "data"),
    ended.then(({ stderr }) => Promise.reject(Error(stderr))),
  ]);
  return { child, ended, url: String(line).trim() };
}

/** Unlike `fetch`, it may set any header. A body that is no string or buffer is sent as JSON. */
export async function ask(url, body, options = {}) {
  const sent = request(url, { method: body === undefined ? "GET" : "POST", agent: false, ...options });
  sent.on("error", () => {});
  sent.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [response] = await once(sent, "response");
  const { statusCode: status, headers } = response;
  const raw = await text(response);
  return { status, headers, body: headers["content-type"]?.includes("json") ? JSON.parse(raw) : raw };
}

export const EVENTS = { headers: { accept: "text/event-stream" } };

export const eventsIn = (stream) =>
  Array.from(stream.matchAll(/event: (.*)\ndata: (.*)\n\n/g), ([, name, data]) => [name, JSON.parse(data)]);

export async function until(holds) {
  while (!(await holds())) await setTimeout(10);
}

export const inHand = (url, count) => until(async () => (await ask(`${url}/health`)).body.requests === count);
