// Prints the seconds that another checkout takes for the direct gradients of the record on standard input. It has
// a process of its own, since two builds of the addon cannot share one.
//
//   node scripts/bench/time-checkout.js CHECKOUT < record.json
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** @type {typeof import("#src/index.js")} */
const { open } = await import(pathToFileURL(resolve(process.argv[2], "dist/index.js")).href);
const record = JSON.parse(readFileSync(0, "utf8"));
const scope = await open({ model: record.settings.model.name, lm: record.settings.lm.name, device: "cpu" });
const times = [];
for (let attempt = 0; attempt < 3; attempt++) {
  const start = performance.now();
  await scope.explain(record, { methods: ["direct-gradients"] });
  times.push((performance.now() - start) / 1000);
}
console.log(Math.min(...times));
await scope.close();
