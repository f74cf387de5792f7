// The service against clients that are slow, rude or nosy.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import test from "ava";
import { LIMITS } from "../../dist/server/limits.js";
import { misbehave, sendDamagedRecords } from "../../scripts/bench/awkward.js";
import { recordOf } from "../../scripts/bench/flood-texts.js";
import { ask, inHand, serveTiny, startServer } from "../support/service.js";
import { OTTERS } from "../support/tiny.js";

/** A request whose reply is far larger than a socket's buffers. */
async function largeExport(url) {
  const record = recordOf(
    (await ask(`${url}/explain`, OTTERS)).body,
    "It rained. ".repeat(10),
    "Otters are back now ".repeat(4000),
  );
  const sent = request(`${url}/export`, { method: "POST", agent: false }).on("error", () => {});
  sent.end(JSON.stringify({ record: { ...record, id: "x".repeat(3000) } }));
  const [response] = await once(sent, "response");
  return response.on("error", () => {});
}

test("only those with the key can list or read the articles of a data file", async (t) => {
  const { child, url, ended } = await startServer(t, ["examples/article.txt"]);
  for (const query of ["", "?key=", "?key=guess"]) {
    t.deepEqual((await ask(`${url}/live/start${query}`)).body.articles, []);
    t.is((await ask(`${url}/live/articles/0${query}`)).status, 403);
  }
  t.is((await ask(`${url}/explain`, OTTERS)).status, 200);
  child.kill("SIGTERM");
  t.regex((await ended).stderr, RegExp(`${url}/\\?key=[\\w-]{32}\\n`));

  const service = await serveTiny(t, { articles: [{ id: "a", text: "It rained." }] });
  const { search } = new URL(service.link);
  t.like((await ask(`${service.url}/live/start${search}`)).body.articles, [{ id: "a" }]);
  t.like((await ask(`${service.url}/live/articles/0${search}`)).body, { text: "It rained." });
});

test("pipelined requests are answered in order, and dropped connections leave no place taken", async (t) => {
  const { url } = await serveTiny(t);
  const socket = connect(new URL(url).port, "127.0.0.1");
  const post = (id, headers = "") => {
    const body = JSON.stringify({ ...OTTERS, id });
    return `POST /explain HTTP/1.1\r\nHost: localhost\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`;
  };
  socket.write(post("first") + post("second") + post("third", "Connection: close\r\n"));
  t.deepEqual(String(await buffer(socket)).match(/(?<="id":")\w+/g), ["first", "second", "third"]);
  await misbehave(url);
  await inHand(url, 0);
});

test("on SIGTERM, a large reply that is still being read is finished", async (t) => {
  const { child, url, ended } = await startServer(t);
  const response = await largeExport(url);
  child.kill("SIGTERM");
  await setTimeout(500);
  const bytes = await buffer(response);
  t.true(bytes.length > 14e6);
  t.is(JSON.parse(bytes).length, 4000);
  t.is((await ended).status, 0);
});

test("on closing, a stalled upload and a client that never reads are dropped when their time is up", async (t) => {
  LIMITS.seconds.closing = 0.5;
  const { url, close } = await serveTiny(t);
  const unread = await largeExport(url);
  const upload = request(`${url}/explain`, { method: "POST", agent: false });
  upload.write("{");
  await inHand(url, 2);
  const [[error]] = await Promise.all([once(upload, "error"), close()]);
  t.is(error.code, "ECONNRESET");
  await t.throwsAsync(buffer(unread));
});

test("no damaged record gets a 500", async (t) => {
  const { url, scope } = await serveTiny(t);
  t.deepEqual(await sendDamagedRecords(url, 210), []);
  const record = await scope.explain(OTTERS, { methods: ["attention"], decisions: "all" });
  for (const [damage, cause] of [
    [({ source }) => (source.sentences[0].end = 9999), /sentences of "otters" do not fit its text/],
    [({ decisions }) => delete decisions[1].sentenceAttribution, /decisions.1.*sentenceAttribution/],
    [(all) => Object.assign(all, { decisions: [], summary: { text: "", generated: false } }), /no decisions/],
  ]) {
    const copy = structuredClone(record);
    damage(copy);
    for (const route of ["explain", "report", "export"]) {
      const { status, body } = await ask(`${url}/${route}`, { record: copy });
      t.is(status, 400);
      t.regex(body.error, cause);
    }
  }
});

test("a body's shape is refused before its schema is checked", async (t) => {
  const { url } = await serveTiny(t);
  for (const [body, cause] of [
    [{ sentences: Array(1e6).fill(0) }, /"sentences" has 1,000,000 items/],
    [`{"fields":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, /"fields" is nested/],
  ])
    t.regex((await ask(`${url}/explain`, body)).body.error, cause);
  t.like(await ask(`${url}/explain`, { sentences: Array(20_000).fill(0) }), { status: 400 });
});

test("a client that sends all of a large body before it reads still sees the 413", async (t) => {
  const { url } = await serveTiny(t);
  const script = `import sys, urllib.request as r
try: r.build_opener(r.ProxyHandler({})).open(sys.argv[1], b" " * 9_000_000)
except r.HTTPError as error: print(error.code)`;
  t.is((await promisify(execFile)("python3", ["-c", script, `${url}/explain`])).stdout, "413\n");
});

test("a proxy's port counts as part of its origin", async (t) => {
  const { url } = await serveTiny(t, { allowHosts: ["proxy.example:8443", "secure.example:443"] });
  for (const [origin, status] of [
    ["https://proxy.example:8443", 200],
    ["https://secure.example", 200],
    ["https://proxy.example:9999", 403],
    ["http://secure.example", 403],
  ])
    t.is((await ask(`${url}/explain`, OTTERS, { headers: { origin } })).status, status, origin);
});

test("every client hears that the judge is not calibrated", async (t) => {
  const { url } = await serveTiny(t);
  for (let client = 0; client < 2; client++)
    t.is((await ask(`${url}/cite`, OTTERS)).headers["sumscope-warnings"], "UNCALIBRATED");
});
