// The default number of threads against fixed ones, on quiet cores and with all but one kept busy by other programs.
//
//   node scripts/bench/threads.js [--model NAME --lm NAME --rounds 3]
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { open } from "#src/index.js";

const { values } = parseArgs({
  options: { model: { type: "string" }, lm: { type: "string" }, rounds: { type: "string", default: "3" } },
});
const { rounds, ...models } = values;
const document = { text: readFileSync("examples/benchmark.txt", "utf8") };
const own = await open({ ...models, device: "cpu" });
const { threads: most } = own.device;

/**
 * The default's time over that of so many threads. The two take turns, and each has its best round.
 * @param {number} threads
 */
async function ratioTo(threads) {
  const scopes = [own, await open({ ...models, device: "cpu", threads })];
  const best = [Infinity, Infinity];
  for (let round = 0; round < Number(rounds); round++) {
    for (const [i, scope] of scopes.entries()) {
      const start = performance.now();
      await scope.explain(document);
      best[i] = Math.min(best[i], (performance.now() - start) / 1000);
    }
  }
  await scopes[1].close();
  return `${best[0].toFixed(2)} s / ${best[1].toFixed(2)} s = ${(best[0] / best[1]).toFixed(2)}`;
}

console.log(`${cpus()[0].model}, ${most} cores\n`);
console.log(`| on quiet cores, against ${most} threads | ${await ratioTo(most)} |`);
const others = Array.from({ length: most - 1 }, () => spawn(process.execPath, ["-e", "for (;;);"]));
try {
  console.log(`| with other programs on all cores but one, against one thread | ${await ratioTo(1)} |`);
} finally {
  for (const other of others) other.kill();
  await own.close();
}
