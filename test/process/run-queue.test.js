/** The coordinator and a worker's consumer on a real server, with a scope whose faults the test chooses. */
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { createServer } from "node:tls";
import test from "ava";
import { connect } from "../../dist/run/queue/connection.js";
import { explainOnWorkers } from "../../dist/run/queue/coordinator.js";
import { OFFER } from "../../dist/run/queue/protocol.js";
import { Consumer } from "../../dist/run/queue/consumer.js";
import { SumscopeError } from "../../dist/base/errors.js";
import { SETTINGS } from "../support/invented.js";
import { freePort, queueTest, startCluster, startRedis } from "../support/redis.js";

async function connected(t, url) {
  const connection = await connect(url);
  t.teardown(() => connection[Symbol.dispose]());
  return connection;
}

async function serve(t, url, explain = ({ id }) => ({ id }), queue = "run") {
  const attempts = [];
  const runtime = {
    concurrency: 2,
    device: { name: "cpu", dtype: "fp32", threads: 1 },
    devices: [{ engine: { torchVersion: "2" } }],
    explain: async (document, _, options) => attempts.push(document.id) && explain(document, options),
    close() {},
  };
  const consumer = new Consumer(await connected(t, url), queue, runtime, {});
  t.teardown(() => consumer.end());
  return { consumer, attempts };
}

function coordinate(url, ids, { queue = "run", lookAhead = 4, signal, onTask } = {}) {
  async function* tasks() {
    for (const [position, id] of [...ids].entries()) {
      onTask?.();
      yield { position, document: { id, text: "Text." } };
    }
  }
  return explainOnWorkers(url, { format: 1, queue, settings: SETTINGS }, tasks(), { lookAhead, signal });
}

async function settle(outcomes) {
  const found = {};
  for await (const group of outcomes)
    for (const { task, problem = "done" } of group) found[task.document.id] = problem;
  return found;
}

async function until(condition) {
  while (!(await condition())) await setTimeout(5);
}

queueTest(
  "a document that keeps failing is set aside after three attempts, and a faulty one after one",
  async (t) => {
    const { url } = await startRedis(t);
    let flaky = 2;
    const { attempts } = await serve(t, url, ({ id }) => {
      if (id === "a" || (id === "b" && flaky-- > 0)) throw new SumscopeError("OUT_OF_MEMORY", "No memory.");
      if (id === "c") throw new SumscopeError("INVALID_DOCUMENT", "Too long.");
      return { id };
    });
    t.deepEqual(await settle(coordinate(url, "abcd")), {
      a: "It failed 3 times, lastly because: No memory.",
      b: "done",
      c: "Too long.",
      d: "done",
    });
    t.is(attempts.sort().join(""), "aaabbbcd");
  },
);

queueTest("the look-ahead is bounded, and a finished run leaves no jobs behind", async (t) => {
  const { url } = await startRedis(t);
  await serve(t, url);
  let [ahead, most] = [0, 0];
  const outcomes = coordinate(url, "abcdefghijklmnop", {
    lookAhead: 3,
    onTask: () => (most = Math.max(most, ++ahead)),
  });
  for await (const group of outcomes) ahead -= group.length;
  t.deepEqual({ ahead, most }, { ahead: 0, most: 3 });
  const { redis } = await connected(t, url);
  t.deepEqual(await redis.keys("*row-*"), []);
  t.is(await redis.get(OFFER), null);
});

queueTest("what workers finish while the coordinator is away is not redone", async (t) => {
  const { url } = await startRedis(t);
  const { attempts } = await serve(t, url);
  const first = coordinate(url, "abcd");
  await first.next();
  await first.return();
  await until(() => attempts.length === 4);
  t.is(Object.keys(await settle(coordinate(url, "abcd"))).length, 4);
  t.is(attempts.length, 4);
});

queueTest(
  "a worker that is stopped hands its documents back, and uses up none of their attempts",
  async (t) => {
    const { url } = await startRedis(t);
    const settled = settle(coordinate(url, "a"));
    for (let i = 0; i < 4; i++) {
      const hang = (_, { signal }) => setTimeout(60_000, undefined, { signal });
      const { consumer, attempts } = await serve(t, url, hang);
      await until(() => attempts.length === 1);
      await consumer.end();
    }
    await serve(t, url);
    t.deepEqual(await settled, { a: "done" });
  },
);

queueTest("a worker on which everything fails stops, and the others finish its documents", async (t) => {
  const { url } = await startRedis(t);
  const settled = settle(coordinate(url, "abcdefghij", { lookAhead: 10 }));
  const { redis } = await connected(t, url);
  await until(async () => (await redis.keys("*row-*")).length === 10);
  const { consumer } = await serve(t, url, () => Promise.reject(new Error("The device is gone.")));
  await until(() => consumer.fault);
  t.regex(consumer.fault.message, /in a row.*The device is gone/);
  await serve(t, url);
  t.deepEqual(Object.values(await settled), Array(10).fill("done"));
});

queueTest("a server that restarts empty loses nothing", async (t) => {
  const server = await startRedis(t);
  const settled = settle(coordinate(server.url, "abc"));
  const { redis } = await connected(t, server.url);
  await until(() => redis.get(OFFER));
  await server.kill();
  await startRedis(t, server);
  await serve(t, server.url);
  t.deepEqual(await settled, { a: "done", b: "done", c: "done" });
});

queueTest("runs that share a server take turns", async (t) => {
  const { url } = await startRedis(t);
  const { redis } = await connected(t, url);
  const offered = async () => JSON.parse(await redis.get(OFFER))?.queue;
  const first = settle(coordinate(url, "a"));
  await until(offered);
  const second = settle(coordinate(url, "b", { queue: "next" }));
  await until(async () => (await redis.keys("*next:row-*")).length === 1);
  await setTimeout(250);
  t.is(await offered(), "run");
  await serve(t, url);
  await until(async () => (await offered()) === "next");
  await serve(t, url, undefined, "next");
  t.deepEqual([await first, await second], [{ a: "done" }, { b: "done" }]);
});

queueTest("a coordinator can be stopped while the server is away", async (t) => {
  const server = await startRedis(t);
  const controller = new AbortController();
  const settled = settle(coordinate(server.url, "a", { signal: controller.signal }));
  const { redis } = await connected(t, server.url);
  await until(() => redis.get(OFFER));
  await server.kill();
  controller.abort();
  await t.throwsAsync(settled, { code: "ABORTED" });
});

queueTest("a wrong address or password is named, and the password is not", async (t) => {
  const { port } = await startRedis(t, { password: "right" });
  const error = await t.throwsAsync(connect(`redis://:secret@127.0.0.1:${port}`), {
    code: "QUEUE_FAILED",
    message: /WRONGPASS/,
  });
  t.notRegex(error.message, /secret/);
  await t.throwsAsync(connect(`redis://127.0.0.1:${await freePort()}`), { message: /ECONNREFUSED/ });
  await t.throwsAsync(connect(`127.0.0.1:${port}`), { code: "INVALID_OPTION" });
});

queueTest("a frozen server is given up on, and a worker can still end", async (t) => {
  const server = await startRedis(t);
  const { consumer } = await serve(t, server.url);
  const connection = await connect(server.url, undefined, 3);
  t.teardown(() => connection[Symbol.dispose]());
  server.freeze();
  const silence = { code: "QUEUE_FAILED", message: /No answer for 3 seconds/ };
  await Promise.all(
    [connection.ask(connection.redis.get(OFFER)), connect(server.url, undefined, 3)].map((promise) =>
      t.throwsAsync(promise, silence),
    ),
  );
  await consumer.end();
});

queueTest("a cluster serves through either of its nodes", async (t) => {
  const [first, second] = await startCluster(t);
  await serve(t, first.url);
  t.deepEqual(await settle(coordinate(second.url, "abc")), { a: "done", b: "done", c: "done" });
});

test("a TLS server is told its name", async (t) => {
  const names = [];
  const server = createServer({
    SNICallback: (name, done) => names.push(name) && done(new Error("No certificate.")),
  });
  await once(server.listen(0, "localhost"), "listening");
  t.teardown(() => server.close());
  await t.throwsAsync(connect(`rediss://localhost:${server.address().port}`), { code: "QUEUE_FAILED" });
  t.is(names[0], "localhost");
});
