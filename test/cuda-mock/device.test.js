// What a process does to a card, whatever the model. The counts are the process's, so these run in turn.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { Sizes } from "../../dist/engine/sizes.js";
import { open } from "../../dist/index.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture, OTTERS, TINY } from "../support/tiny.js";
import { article, bart, chat } from "./models.js";
import { counted, enlarged, mock, openOnMock, watched } from "./watch.js";

const GB = 2 ** 30;
const openBart = async (t, options) =>
  openOnMock(t, await enlarged(t, TINY.lm, bart(50265)), { dtype: "fp16", maxLength: 41, ...options });
const articles = (count) => Array.from({ length: count }, (_, id) => ({ id, text: article(8 + (id % 70)) }));

/** Until the test ends. */
function plant(t, object, name, value) {
  const before = object[name];
  object[name] = value;
  t.teardown(() => (object[name] = before));
}

test.serial("closing gives the memory back, and the next scope has as much to work with", async (t) => {
  const limits = [];
  for (let turn = 0; turn < 3; turn++) {
    const scope = await openBart(t);
    limits.push(scope.runtime.devices[0].scheduler.limits.memory);
    await collect(scope.explainAll(articles(64), { methods: ["direct-gradients"] }));
    t.true(mock.held > 2 * GB);
    await scope.close();
    t.log(`${mock.held} bytes are held`);
    t.true(mock.held < 0.2e9);
  }
  t.true(Math.min(...limits) > 0.99 * limits[0]);
});

test.serial("over passes of ever new sizes, the cache stays near what they need", async (t) => {
  const scope = await openBart(t, { methods: ["integrated-gradients"], decisions: "all", steps: 16 });
  mock.peak = 0;
  // Each is a little longer than the last, so that no block that is kept has room.
  for (let sentences = 30; sentences < 80; sentences += 2) await scope.explain({ text: article(sentences) });
  const needed = Math.max(...scope.runtime.takeUsage().peakBytes.values());
  t.log(`${(mock.peak / GB).toFixed(1)} GB held at most, for ${(needed / GB).toFixed(1)} needed`);
  t.true(mock.peak < 2.5 * needed);
});

test.serial(
  "after a failed allocation the cache is emptied, and smaller batches finish the work",
  async (t) => {
    const scope = await openBart(t, { memory: 60 * GB, methods: ["direct-gradients"] });
    plant(t, mock, "capacity", mock.held + 2 * GB);
    let records;
    const { failedMallocs } = await counted(
      async () => (records = await collect(scope.explainAll(articles(64)))),
    );
    t.true(failedMallocs > 0);
    t.is(records.length, 64);
  },
);

test.serial("two scopes that work at once each keep their own precision", async (t) => {
  const options = { methods: ["occlusion"], decisions: "all" };
  const [full, quick] = await Promise.all(
    ["fp32", "tf32"].map((dtype) => openOnMock(t, TINY.lm, { dtype, batchSize: 4 })),
  );
  const alone = await counted(() => full.explain(OTTERS, options));
  let working = true;
  const beside = (async () => {
    while (working) await quick.explain(OTTERS, options);
  })();
  const together = await counted(() => full.explain(OTTERS, options));
  working = false;
  await beside;
  t.true(together.flop > 1.2 * alone.flop);
  t.is(together.fullPrecisionFlop, alone.flop);
});

test.serial("a chat model's gradients take the flash kernel", async (t) => {
  const model = await enlarged(t, fixture("families/llama-3"), chat(576, 1536, 9, 3, 64));
  const scope = await openOnMock(t, model, { dtype: "bf16", maxLength: 9 });
  const record = await scope.explain({ text: article(9) });
  const launches = async (decisions) =>
    (await counted(() => scope.explain(record, { methods: ["integrated-gradients"], decisions, steps: 4 })))
      .flashLaunches;
  // Only the backward passes grow with the decisions.
  t.true((await launches([5, 6, 7])) > (await launches([7])));
});

test.serial("with a driver that is too old, the CPU serves and says so", async (t) => {
  const folder = scratch(t);
  writeFileSync(join(folder, "nvidia-smi"), "#!/bin/sh\necho 550.54.15\n", { mode: 0o755 });
  plant(t, process.env, "PATH", `${folder}:${process.env.PATH}`);
  const scope = await open(TINY);
  t.teardown(() => scope.close());
  const warnings = [];
  await scope.explain(OTTERS, { onWarning: ({ message }) => warnings.push(message) });
  t.is(scope.device.name, "cpu");
  t.regex(warnings.join(), /runs on the CPU.*550.54.15.*cu126/);
});

test.serial(
  "planted faults are found: a plan that is too small, a blocking copy, and the wrong card",
  async (t) => {
    const scope = await openBart(t);
    const faultsOf = async (work) => (await watched(scope, work)).faults.join();
    const occlude = () => scope.explain({ text: article(20) }, { methods: ["occlusion"], decisions: [3] });
    t.is(await faultsOf(occlude), "");

    const { passBytes } = Sizes.prototype;
    plant(t, Sizes.prototype, "passBytes", function (...lengths) {
      return passBytes.apply(this, lengths) / 4;
    });
    plant(t, Sizes.prototype, "chunkBytes", () => 0);
    t.regex(await faultsOf(occlude), /score at [\d.]+ of its plan/);
    // Weights are copied from memory that is not pinned.
    t.is(await faultsOf(() => openOnMock(t, TINY.lm)), "a hidden wait");
    t.regex(
      await faultsOf(() => openOnMock(t, TINY.lm, { device: "cuda:0" })),
      /a context on the wrong card/,
    );
  },
);
