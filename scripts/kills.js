// Kills `sumscope run` at random moments, and checks that no record is lost or doubled. It uses the tiny models, and
// needs redis-server.
//
//   node scripts/kills.js [--kills 200]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { seededUniforms } from "#src/base/random.js";
import { scratchFolder } from "./bench/random-models.js";

const { values: flags } = parseArgs({
  options: { kills: { type: "string", default: "200" }, port: { type: "string", default: "16399" } },
});
const DOCUMENTS = 300;
const folder = scratchFolder();
const data = join(folder, "data.jsonl");
const ids = Array.from({ length: DOCUMENTS }, (_, i) => `doc-${i}`);
writeFileSync(
  data,
  ids
    .map((id, i) => JSON.stringify({ id, text: `It shut for ${i} days. Nobody came.`, summary: "It shut." }))
    .join("\n"),
);

/** @type {Set<import("node:child_process").ChildProcess>} */
const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));

/** @param {string} program @param {string[]} args */
function start(program, args) {
  const child = spawn(program, args, { stdio: "ignore" });
  children.add(child);
  return { child, ended: once(child, "exit").finally(() => children.delete(child)) };
}
/** @param {string[]} args */
const sumscope = (...args) => start(process.execPath, ["dist/cli/main.js", ...args, "--threads", "1"]);

/** @type {(out: string, kind: string) => string[]} the whole lines */
function linesOf(out, kind) {
  const path = join(out, `${kind}.jsonl`);
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
}

/**
 * One data set from start to end, killed again and again until the kills are used up.
 * @type {(name: string, options: string[], most: number) => Promise<number>} how many kills hit a running process
 */
async function survive(name, options, most) {
  const out = join(folder, name);
  const models = ["--model", "test/fixtures/tiny/summarizer", "--lm", "test/fixtures/tiny/lm"];
  const run = () => sumscope("run", data, "--summary-field", "summary", ...models, "--out", out, ...options);
  const serve = () => (options.includes("--queue") ? sumscope("worker", ...options.slice(0, 2)) : undefined);
  let [coordinator, worker, kills] = [run(), serve(), 0];

  while (kills < most) {
    // Mostly soon after new records, since little is at stake while the models load.
    const [when, delay, whom] = seededUniforms(3, name, kills);
    const before = linesOf(out, "records").length;
    while (when > 0.1 && linesOf(out, "records").length === before && coordinator.child.exitCode === null)
      await setTimeout(2);
    await setTimeout(delay * (when > 0.1 ? 100 : 1500));
    if (coordinator.child.exitCode !== null) break;

    const kept = linesOf(out, "records");
    const victim = worker && whom < 0.3 ? worker : coordinator;
    victim.child.kill("SIGKILL");
    if ((await victim.ended)[1] === "SIGKILL") kills++;
    assert.deepEqual(linesOf(out, "records").slice(0, kept.length), kept);
    if (victim === worker) worker = serve();
    else coordinator = run();
  }
  // A document whose worker died three times is set aside, and the next start takes it up again.
  if ((await coordinator.ended)[0] !== 0) assert.equal((await run().ended)[0], 0);
  worker?.child.kill("SIGKILL");
  for (const kind of ["records", "costs"])
    assert.deepEqual(
      linesOf(out, kind)
        .map((line) => JSON.parse(line).id)
        .sort(),
      ids.toSorted(),
      `${kind} of ${name}`,
    );
  return kills;
}

const server = start("redis-server", [
  "--bind",
  "127.0.0.1",
  "--port",
  flags.port,
  "--save",
  "",
  "--dir",
  folder,
]);
const WAYS = {
  "one device": [],
  "two devices": ["--device", "cpu,cpu"],
  "the queue": ["--queue", `redis://127.0.0.1:${flags.port}`, "--look-ahead", "16"],
};
const share = Math.ceil(Number(flags.kills) / 3);
for (const [way, options] of Object.entries(WAYS)) {
  let [kills, runs] = [0, 0];
  while (kills < share) kills += await survive(`${way} ${runs++}`, options, share - kills);
  console.log(`${way}: ${kills} kills in ${runs} runs of ${DOCUMENTS} documents; none lost, none doubled`);
}
server.child.kill();
