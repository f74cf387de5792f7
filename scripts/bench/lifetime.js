// Does a long-lived process leak? Resident memory over 200 opens and closes, and over 10,000 calls, on the tiny model.
//
//   node --expose-gc scripts/bench/lifetime.js
import { open } from "../../dist/index.js";
import { DEVICE, TINY } from "../../test/support/tiny.js";

/** Prints the memory after each fifth of the repeats. */
async function watch(
  /** @type {string} */ name,
  /** @type {number} */ repeats,
  /** @type {(i: number) => Promise<unknown>} */ work,
) {
  const megabytes = [];
  for (let i = 1; i <= repeats; i++) {
    await work(i);
    if (i % (repeats / 5) > 0) continue;
    globalThis.gc();
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
  }
  console.log(`${repeats} ${name}: ${megabytes.join(", ")} MB`);
}

const options = { ...TINY, ...DEVICE, methods: ["input-gradient"], decisions: [0] };
const documentOf = (/** @type {number} */ i) => ({ text: `It shut for ${i} days.`, summary: "It shut" });

await watch("opens and closes", 200, async (i) => {
  const scope = await open(options);
  await scope.explain(documentOf(i));
  await scope.close();
});
const scope = await open(options);
await watch("calls", 10_000, (i) => scope.explain(documentOf(i)));
await scope.close();
