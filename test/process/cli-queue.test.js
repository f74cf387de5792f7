import { join } from "node:path";
import { connect } from "../../dist/run/queue/connection.js";
import { sumscope } from "../support/cli.js";
import { writeLines } from "../support/made-records.js";
import { queueTest, startRedis } from "../support/redis.js";
import { articles, linesIn, MODELS, sameRecords, SHORT, start, until } from "../support/runs.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

queueTest(
  "with a worker and the coordinator killed, the queue gives the records of a plain run",
  async (t) => {
    const { url } = await startRedis(t);
    const connection = await connect(url);
    t.teardown(() => connection[Symbol.dispose]());
    const folder = scratch(t);
    const [plain, out] = [join(folder, "plain"), join(folder, "queued")];
    const run = [
      "run",
      writeLines(folder, "data.jsonl", articles(40)),
      ...MODELS,
      ...SHORT,
      "--method",
      "occlusion",
    ];
    const queued = [...run, "--out", out, "--queue", url, "--look-ahead", "12"];
    const worker = ["worker", "--queue", url, "--threads", "1"];

    const [first, doomed] = [start(t, queued), start(t, worker)];
    await until(() => linesIn(out, "records").length >= 3, first);
    // Frozen first, so that it is sure to die with documents in hand.
    await until(async () => {
      doomed.kill("SIGCONT");
      await until(async () => (await connection.redis.keys("*:lock")).length > 0, doomed);
      doomed.kill("SIGSTOP");
      return (await connection.redis.keys("*:lock")).length > 0;
    });
    doomed.kill("SIGKILL");
    first.kill("SIGKILL");
    await first.ended;
    t.true(linesIn(out, "records").length < 40);

    const [second, survivor] = [start(t, queued), start(t, worker)];
    t.is((await sumscope([...run, "--out", plain])).status, 0);
    t.is(await second.ended, 0, second.stderr);
    sameRecords(t, out, plain);

    survivor.kill("SIGTERM");
    t.is(await survivor.ended, 143, survivor.stderr);
  },
);

queueTest("a worker with other weights takes no document, and an idle one leaves", async (t) => {
  const { url } = await startRedis(t);
  const folder = scratch(t);
  const data = writeLines(folder, "data.jsonl", articles(2));
  const run = start(t, ["run", data, "--out", join(folder, "out"), "--queue", url, ...MODELS, ...SHORT]);

  const wrong = await sumscope(["worker", "--queue", url, "--model", join(TINY.model, "../other")]);
  t.is(wrong.status, 1);
  t.regex(wrong.stderr, /cannot process the run.*model is .*other/);

  const right = await sumscope(["worker", "--queue", url, "--idle", "1", "--threads", "2"]);
  t.is(right.status, 0, right.stderr);
  t.is(await run.ended, 0, run.stderr);
  // The coordinator has one thread.
  const { madeBy } = JSON.parse((await sumscope(["stats", join(folder, "out"), "--json"])).stdout);
  t.like(madeBy, [{ threads: 2, documents: 2 }]);
});
