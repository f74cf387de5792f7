import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import test from "ava";
import { seededUniforms } from "../../dist/base/random.js";
import { BIN, sumscope } from "../support/cli.js";
import { writeLines } from "../support/made-records.js";
import { articles, linesIn, MODELS, sameRecords, SHORT, start, until, valuesIn } from "../support/runs.js";
import { scratch } from "../support/scratch.js";

const COUNT = 60;

test.before(async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
  const run = [
    "run",
    writeLines(folder, "data.jsonl", articles(COUNT)),
    ...MODELS,
    ...SHORT,
    "--method",
    "occlusion",
  ];
  t.context = {
    folder,
    plain: join(folder, "plain"),
    into: (out, ...flags) => [...run, "--out", out, ...flags],
  };
  const { status, stdout, stderr } = await sumscope(t.context.into(t.context.plain));
  t.deepEqual({ status, stdout }, { status: 0, stdout: "" }, stderr);
  t.deepEqual(
    valuesIn(t.context.plain, "records").map(({ id }) => id),
    articles(COUNT).map(({ id }) => id),
  );
});

test.after.always((t) => rmSync(t.context.folder, { recursive: true }));

test.serial("kills at random moments lose nothing and redo nothing", async (t) => {
  const out = join(scratch(t), "out");
  let kept = [];
  let kills = 0;
  for (const [round, moment] of seededUniforms(8, "kills").entries()) {
    const run = start(t, t.context.into(out));
    // By turns: somewhere in the start-up, which reads and rewrites the folder, and among the writes of records.
    if (round % 2 === 0) await until(() => run.over || existsSync(join(out, ".work")));
    else await until(() => run.over || linesIn(out, "records").length > kept.length);
    await setTimeout(moment * (round % 2 === 0 ? 600 : 20));
    run.kill("SIGKILL");
    if ((await run.ended) === "SIGKILL") kills++;
    t.deepEqual(linesIn(out, "records").slice(0, kept.length), kept);
    kept = linesIn(out, "records");
  }
  t.true(kills >= 3);
  const costs = linesIn(out, "costs").slice(0, kept.length);
  t.is((await sumscope(t.context.into(out))).status, 0);
  sameRecords(t, out, t.context.plain);
  // A document that was redone would have taken another time.
  t.deepEqual(linesIn(out, "costs").slice(0, kept.length), costs);
});

test.serial("shards that start together give the records of one run", async (t) => {
  const out = join(scratch(t), "out");
  const shard = (i) => sumscope(t.context.into(out, "--shard", `${i}/3`));
  const status = async () => JSON.parse((await sumscope(["stats", out, "--json"])).stdout).status;
  for (const { status, stderr } of await Promise.all([shard(0), shard(2)])) t.is(status, 0, stderr);
  t.like(await status(), { done: 40, missing: 20, missingShards: ["1/3"] });
  await shard(1);
  sameRecords(t, out, t.context.plain);
});

test.serial(
  "a signal stops the run and says how to resume; meanwhile no other process can write",
  async (t) => {
    const out = join(scratch(t), "out");
    for (const [signal, status] of [
      ["SIGINT", 130],
      ["SIGTERM", 143],
    ]) {
      const before = linesIn(out, "records").length;
      const run = start(t, t.context.into(out));
      await until(() => linesIn(out, "records").length > before, run);
      run.kill("SIGSTOP");
      const rival = await sumscope(t.context.into(out));
      t.is(rival.status, 1);
      t.regex(rival.stderr, /Another process is writing/);
      run.kill(signal);
      run.kill("SIGCONT");
      t.is(await run.ended, status);
      t.regex(run.stderr, /run the same command again/);
    }
    t.true(linesIn(out, "records").length < COUNT);
    await sumscope(t.context.into(out));
    sameRecords(t, out, t.context.plain);
  },
);

test.serial("after a write that finds no room, the same command finishes the run", async (t) => {
  const out = join(scratch(t), "out");
  // A limit on the size of files cuts a record short, as a full disk does.
  const limited = ["-c", 'ulimit -f 100 && exec "$@"', "sh", process.execPath, BIN, ...t.context.into(out)];
  const { status, stderr } = spawnSync("sh", limited, { encoding: "utf8" });
  t.is(status, 1);
  t.regex(stderr, /error: Cannot write .*records\.jsonl: .*Make room/);
  t.is((await sumscope(t.context.into(out))).status, 0);
  sameRecords(t, out, t.context.plain);
});

test.serial("a pipe is a data set too, and a bad row fails the command, now and later", async (t) => {
  const out = join(scratch(t), "out");
  const input = `${JSON.stringify(articles(1)[0])}\n{"id": "\\u001b[2J", "text": ""}\n`;
  for (const flags of [[], ["--limit", "1"]]) {
    const { status, stderr } = await sumscope(["run", "-", "--out", out, ...MODELS, ...SHORT, ...flags], {
      input,
    });
    t.is(status, 1);
    t.regex(stderr, /1 of 2 documents[^]*1 set aside/);
    t.false(stderr.includes("\x1b"));
  }
  t.like(valuesIn(out, "failures"), [{ position: 1, line: 2, reason: "The document is blank." }]);
});

test.serial("a run whose folder is deleted fails", async (t) => {
  const out = join(scratch(t), "out");
  const run = start(t, t.context.into(out));
  await until(() => linesIn(out, "records").length > 0, run);
  rmSync(out, { recursive: true });
  t.is(await run.ended, 1);
  t.regex(run.stderr, /deleted while in use/);
});

test.serial("a run goes on when nobody reads its progress", (t) => {
  const out = join(scratch(t), "out");
  // Each cut article has a warning, so there is much to say after the first line.
  const run = t.context.into(out, "--limit", "12", "--max-source-tokens", "12");
  spawnSync("sh", ["-c", '"$@" 2>&1 | head -1', "sh", process.execPath, BIN, ...run]);
  t.is(linesIn(out, "records").length, 12);
});
