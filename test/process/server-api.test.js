// The HTTP API, over real sockets.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { parse } from "csv-parse/sync";
import { z } from "zod";
import { exportTable, serve, wordsOf } from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { node, sumscope } from "../support/cli.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { ask, EVENTS, eventsIn, inHand, serveTiny, SLOW, startServer, until } from "../support/service.js";
import { JUDGE, OTTERS, TINY, TINY_FLAGS } from "../support/tiny.js";

const TEXT = OTTERS.sentences.join(" ");
const CHANGE = { replace: [{ from: "Otters", to: "Bees" }], without: [3], regenerate: true };
const SOURCED = { sources: OTTERS.sentences.map((text) => ({ text })), summary: `Summary: ${TEXT}` };
const ANSWER = {
  question: "Have otters returned?",
  sources: [OTTERS.sentences[0], { title: "Trout", pageContent: OTTERS.sentences[1], score: 0.4 }],
  summary: "Yes [1].",
};
const SCORED = { methods: ["attention"], decisions: "all", temperature: 1 };

test("each route gives what the library does, and what /openapi.json promises", async (t) => {
  const { url, scope } = await serveTiny(t);
  const { body: api } = await ask(`${url}/openapi.json`);
  function schemaOf({ content }) {
    const whole = { ...content["application/json"].schema, $defs: api.components.schemas };
    return z.fromJSONSchema(JSON.parse(JSON.stringify(whole).replaceAll("components/schemas", "$defs")));
  }
  const record = await scope.explain(OTTERS);
  for (const [route, body, expected] of [
    ["/explain", { ...OTTERS, options: SCORED }, await scope.explain(OTTERS, SCORED)],
    ["/explain", { id: 7, text: TEXT, summary: null }, await scope.explain({ id: "7", text: TEXT })],
    ["/explain", { record, options: SCORED }, await scope.explain(OTTERS, SCORED)],
    ["/cite", OTTERS, await scope.cite(OTTERS)],
    ["/cite", SOURCED, await scope.cite(SOURCED)],
    ["/cite", { ...ANSWER, options: { failBelow: 0 } }, await scope.cite(ANSWER, { failBelow: 0 })],
    ["/what-if", { ...OTTERS, options: CHANGE }, await scope.whatIf(OTTERS, CHANGE)],
    ["/what-if", { record, options: CHANGE }, await scope.whatIf(OTTERS, CHANGE)],
  ]) {
    const reply = await ask(url + route, body);
    near(t, reply.body, JSON.parse(JSON.stringify(expected)), 5e-4);
    const { requestBody, responses } = api.paths[route].post;
    t.is(schemaOf(requestBody).safeParse(body).error, undefined);
    t.false(schemaOf(requestBody).safeParse({ ...body, options: { model: "x" } }).success);
    t.is(schemaOf(responses[reply.status]).safeParse(reply.body).error, undefined);
  }
  t.regex((await ask(`${url}/report`, { record })).body, /^<!doctype html>[^]*id="article-0-0"/);
});

test("the Python example gets the words that `export` writes", async (t) => {
  const { url, scope } = await serveTiny(t, { token: "s3cret" });
  // Its later cells need pandas and a notebook.
  const [cells] = readFileSync("examples/notebook.py", "utf8").split("import pandas");
  const env = { ...process.env, SUMSCOPE_URL: url, SUMSCOPE_TOKEN: "s3cret" };
  const program = `${cells}\nprint(json.dumps([record, rows]))`;
  const [record, rows] = JSON.parse((await promisify(execFile)("python3", ["-c", program], { env })).stdout);

  const path = join(scratch(t), "words.csv");
  const set = { settings: scope.settings({ methods: ["direct-gradients"] }), records: () => [record] };
  await exportTable([set], path, { table: "words", top: 1 });
  const written = parse(readFileSync(path), { columns: true, bom: true });
  const cellsOf = ({ word, source_word, score, mode }) => [word, source_word, Number(score), mode];
  t.is(rows.length, wordsOf(record.summary.text, record.decisions).length);
  t.deepEqual(rows.map(cellsOf), written.map(cellsOf));
});

test("a stream has the summary before the modes' progress, and warnings reach either kind of client", async (t) => {
  const { url } = await serveTiny(t);
  const body = { text: TEXT, options: { maxSourceTokens: 12 } };
  const plain = await ask(`${url}/explain`, body);
  t.regex(plain.headers["sumscope-warnings"], /^TRUNCATED\b/);

  const events = eventsIn((await ask(`${url}/explain`, body, EVENTS)).body);
  const at = (wanted) => events.findIndex(([name, { stage, code }]) => [name, stage, code].includes(wanted));
  t.true(0 <= at("TRUNCATED") && at("TRUNCATED") < at("ablation"));
  const summary = events.findIndex(([name]) => name === "summary");
  t.true(summary < at("ablation"));
  t.is(events[summary][1].summary, plain.body.summary.text);
  near(t, events.at(-1), ["result", plain.body], 5e-4);
});

test("a bad request is a 400 that names its fault, whichever reply it asks for", async (t) => {
  const { url, scope } = await serveTiny(t);
  const record = await scope.explain(OTTERS);
  const naming = ["model", "lm", "judge", "tokenizer", "base", "preset", "device", "scores", "signal"];
  for (const [route, body, cause] of [
    ["/cite", { text: TEXT, sumary: "Otters." }, /Unknown field "sumary"/],
    ["/cite", { text: TEXT }, /no summary to check/],
    ["/explain", { ...OTTERS, answer: "Otters." }, /Unknown field "answer"/],
    ["/explain", '{"text": "A.", "__proto__": {}}', /Unknown field "__proto__"/],
    ...naming.map((name) => [
      "/explain",
      { ...OTTERS, options: { [name]: "x" } },
      RegExp(`"options.${name}"`),
    ]),
    ["/what-if", { ...OTTERS, options: { replace: [{ from: "a", too: "b" }] } }, /"options.replace.0.too"/],
    ["/what-if", { ...OTTERS, options: { replace: [{ from: "Monday", to: "" }] } }, /has no "Monday"/],
    ["/explain", { ...OTTERS, options: { beams: 0 } }, /"options.beams" expects a whole number from 1 to 64/],
    ["/explain", { ...OTTERS, options: { methods: ["shap"] } }, /expects one of random, lead/],
    ["/explain", { ...OTTERS, options: { evaluate: true } }, /needs a method/],
    ["/explain", { record, text: TEXT }, /cannot be combined with "text"/],
    ["/report", { record: { ...record, decisions: [] } }, /do not fit/],
    ["/export", { record, options: { table: "words" } }, /no scores for words/],
    ["/explain", { text: " " }, /is blank/],
    ["/explain", "null", /expected object/],
    ["/explain", "{", /must be JSON/],
    ["/explain", Buffer.from('{"text": "£5"}', "latin1"), /UTF-8/],
  ]) {
    for (const options of [{}, EVENTS]) {
      const { status, body: failure } = await ask(url + route, body, options);
      t.is(status, 400, String(cause));
      t.regex(failure.error, cause);
    }
  }
  t.is((await ask(`${url}/explain`, `\ufeff${JSON.stringify(OTTERS)}`)).status, 200);
  t.is((await ask(`${url}/`, OTTERS)).status, 404);
});

test("too large a body, text or job is a 413, and the device does none of it", async (t) => {
  const { url, scope } = await serveTiny(t, { maxTflop: 0.002 });
  const padded = JSON.stringify(OTTERS).padEnd(8 * 2 ** 20 + 1);
  const withOptions = (options) => ({ ...OTTERS, options: { decisions: "all", ...options } });
  for (const [body, cause, headers] of [
    ["", /8 MB/, { "content-length": 2 ** 30 }],
    [padded, /8 MB/, { "transfer-encoding": "chunked" }],
    [{ sentences: Array(2001).fill("a".repeat(100)) }, /200,100 characters/],
    [withOptions({ prompt: "{text}".padEnd(200_000) }), /characters/],
    [SLOW, /TFLOP, above the limit of 0.002/],
    [withOptions({ methods: ["sentence-surrogate"], samples: 513 }), /513 samples/],
  ]) {
    const { status, body: failure } = await ask(`${url}/explain`, body, { headers });
    t.is(status, 413);
    t.regex(failure.error, cause);
  }
  t.is(scope.runtime.takeUsage().passes, 0);
  t.is((await ask(`${url}/explain`, OTTERS, { headers: { "transfer-encoding": "chunked" } })).status, 200);

  // Whether pairs are tried depends on the model's answers, so this is refused only when they begin.
  const pairs = { sentences: Array.from({ length: 120 }, (_, i) => String(i)), summary: OTTERS.summary };
  t.is((await ask(`${url}/explain`, pairs)).status, 200);
  t.is((await ask(`${url}/explain`, { ...pairs, options: { fusion: true } })).status, 413);

  const steps = withOptions({ methods: ["integrated-gradients-embedding"], steps: 1024 });
  steps.summary = TEXT;
  t.regex((await ask(`${(await serveTiny(t)).url}/explain`, steps)).body.error, /passes, above/);
});

test("past 64 requests it answers 429 and stays healthy, and those that leave free their places", async (t) => {
  const { url } = await serveTiny(t);
  const unfinished = Array.from({ length: 64 }, () => {
    const sent = request(`${url}/explain`, { method: "POST", agent: false }).on("error", () => {});
    sent.write("{");
    return sent;
  });
  await inHand(url, 64);
  t.like(await ask(`${url}/explain`, OTTERS), { status: 429, headers: { "retry-after": "1" } });
  for (const sent of unfinished) sent.destroy();
  await inHand(url, 0);
  t.is((await ask(`${url}/explain`, OTTERS)).status, 200);
});

test("requests share batches, a short one passes a long one, and a client that leaves ends its work", async (t) => {
  const { url, scope } = await serveTiny(t);
  const [{ calls }] = scope.runtime.devices;
  for (const accept of ["application/json", "text/event-stream"]) {
    const client = new AbortController();
    const long = ask(`${url}/explain`, SLOW, { headers: { accept }, signal: client.signal });
    let passes = 0;
    await until(() => (passes += scope.runtime.takeUsage().passes) > 120);

    const short = { text: "Nobody was stung.", summary: "The", options: { edited: "Otters." } };
    await Promise.all(Array.from({ length: 8 }, () => ask(`${url}/what-if`, short)));
    t.is(calls.size, 1);
    client.abort();
    await t.throwsAsync(long);
    await until(() => calls.size === 0);
    await ask(`${url}/what-if`, short);
    // The source has over 700 tokens, and occlusion makes a pass for each.
    t.true(passes + scope.runtime.takeUsage().passes < 600);
  }

  await Promise.all(
    Array.from({ length: 16 }, () => ask(`${url}/what-if`, { ...SLOW, options: { without: [1] } })),
  );
  t.true(scope.runtime.takeUsage().largestBatch > 2);
});

test("it answers only to its own names, and only its own page", async (t) => {
  const { url } = await serveTiny(t, { allowHosts: ["Lab.Example"] });
  const { port } = new URL(url);
  t.is(url, `http://127.0.0.1:${port}`);
  for (const [headers, status] of [
    [{ host: `LOCALHOST:${port}`, origin: `http://localhost:${port}` }, 200],
    [{ host: "localhost:9000", origin: "http://localhost:9000" }, 200], // through a tunnel
    [{ host: `[::1]:${port}` }, 200],
    [{ host: `lab.example:${port}`, origin: `http://lab.example:${port}` }, 200],
    [{ origin: "https://lab.example" }, 200], // through a proxy
    [{ origin: "https://other.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "" }, 403],
    [{ host: `other.example:${port}`, origin: `http://other.example:${port}` }, 403],
    [{ host: "localhost.other.example" }, 403],
    [{ host: "127.0.0.1.other.example" }, 403],
  ]) {
    for (const [route, body] of [["/"], ["/health"], ["/live/start"], ["/explain", OTTERS]]) {
      const reply = await ask(url + route, body, { headers });
      t.is(reply.status, status, JSON.stringify([route, headers]));
      t.is(reply.headers["access-control-allow-origin"], undefined);
    }
  }
});

test("beyond loopback it needs a token, and other bad options are refused before a model loads", async (t) => {
  const serving = (...flags) =>
    sumscope(["serve", ...TINY_FLAGS, "--model", "./nowhere", ...flags], { env: { SUMSCOPE_TOKEN: "" } });
  t.like(await serving("--host", "0.0.0.0"), { status: 2, stdout: "" });

  const scope = await openTiny(t);
  const { url } = await serveTiny(t);
  for (const [options, message] of [
    [{ host: "0.0.0.0" }, /Set SUMSCOPE_TOKEN/],
    [{ host: "::" }, /Set SUMSCOPE_TOKEN/],
    [{ host: "" }, /host/],
    [{ allowHosts: ["https://lab.example"] }, /with no http/],
    [{ token: "two words" }, /no spaces/],
    [{ port: 70_000 }, /port/],
    [{ port: Number(new URL(url).port) }, /Give another --port/],
  ])
    await t.throwsAsync(serve(scope, { token: "", ...options }), { code: "INVALID_OPTION", message });
});

test("the command takes a token, logs no text, and on SIGTERM finishes what is running", async (t) => {
  const { child, url, ended } = await startServer(t, ["examples/article.txt"], { SUMSCOPE_TOKEN: "s3cret" });
  const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });
  for (const [route, body] of [
    ["/explain", OTTERS],
    ["/live/start"],
    ["/live/articles/0"],
    ["/openapi.json"],
  ]) {
    for (const options of [{}, bearing("s3cre"), bearing("")])
      t.like(await ask(url + route, body, options), {
        status: 401,
        headers: { "www-authenticate": "Bearer" },
      });
    t.is((await ask(url + route, body, bearing("s3cret"))).status, 200);
  }
  await ask(`${url}/explain`, { ...OTTERS, options: { maxSourceTokens: 9 } }, bearing("s3cret"));
  await ask(`${url}/what-if`, { ...OTTERS, options: { without: [9] } }, bearing("s3cret"));

  const idle = connect(new URL(url).port, "127.0.0.1").resume();
  const running = ask(`${url}/explain`, { ...SLOW, text: SLOW.text.slice(0, 1300) }, bearing("s3cret"));
  await inHand(url, 1);
  child.kill("SIGTERM");
  t.truthy((await running).body.decisions[0].attribution.occlusion);
  const [{ status, stderr }] = await Promise.all([ended, idle.closed || once(idle, "close")]);
  t.is(status, 0);
  t.notRegex(stderr, /otters|s3cret/i);
});

test("a fault of the server's is a 500, whose note quotes nothing", async (t) => {
  const notes = [];
  const { url } = await serveTiny(t, { onNote: (note) => notes.push(note) }, { judge: TINY.lm });
  t.like(await ask(`${url}/cite`, OTTERS), { status: 500, body: { code: "INVALID_MODEL" } });
  t.deepEqual(notes, ["A request to /cite failed with INVALID_MODEL. Its client has the cause."]);
  t.is((await ask(`${url}/explain`, OTTERS)).status, 200);
});

test("mixed requests from 32 clients, some of them abandoned, get the answers of lone calls", async (t) => {
  const { status, stdout, stderr } = await node([
    "scripts/bench/service.js",
    "--requests",
    "160",
    "--mixed-only",
  ]);
  t.is(status, 0, stderr);
  t.like(JSON.parse(stdout), { answered: 144, abandoned: 16, wrong: 0 });
});

test("with --cite-only, the judge is the one model, and the other routes say so", async (t) => {
  const { url } = await startServer(t, ["--cite-only", "--judge", JUDGE, "--model", "./nowhere"]);
  t.like(await ask(`${url}/cite`, { ...ANSWER, options: { failBelow: 0 } }), {
    status: 200,
    body: { passed: true },
  });
  for (const [route, body] of [["/"], ["/explain", OTTERS], ["/what-if", OTTERS], ["/live/start"]]) {
    const reply = await ask(url + route, body);
    t.is(reply.status, 404);
    t.regex(reply.body.error, /--cite-only/);
  }
  t.deepEqual(Object.keys((await ask(`${url}/openapi.json`)).body.paths), ["/cite", "/health"]);
});
