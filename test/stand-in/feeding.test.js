// What a GPU is asked to do, counted on the stand-in. The counts are the whole process's, so these run in turn.
import { join } from "node:path";
import test from "ava";
import { run } from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { writeLines } from "../support/made-records.js";
import { articles, sameRecords } from "../support/runs.js";
import { collect, openTiny, withSubject } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { OTTERS, TINY } from "../support/tiny.js";
import { counted, STAND_IN, standIn } from "./device.js";

const openStandIn = (t, options) => openTiny(t, { device: STAND_IN, ...options });

/** Until the test ends. */
function plant(t, name, value) {
  const before = standIn.read()[name];
  standIn.set(name, value);
  t.teardown(() => standIn.set(name, before));
}

test.serial("the stand-in catches an upload that was forgotten", async (t) => {
  const scope = await openStandIn(t);
  await scope.explain(OTTERS);
  plant(t, "forgetsUploads", 1);
  await t.throwsAsync(scope.explain(OTTERS), { code: "ENGINE_FAILED", message: /mixes a host tensor/ });
});

for (const [dtype, broken, told] of [
  ["fp32", ["breaksEfficient"], /\(the efficient kernel for heads of 16: it is off by.*heads of 8: /],
  [
    "fp16",
    ["breaksFlash"],
    /\(the flash kernel for heads of 16: [^;]*; the flash kernel for heads of 8: [^;]*\)/,
  ],
  ["fp16", ["breaksFlash", "breaksEfficient"], /the flash kernel .*; the efficient kernel/],
]) {
  test.serial(
    `in ${dtype} with ${broken}, a packed kernel that disagrees is not used, and the user is told once`,
    async (t) => {
      const warnings = [];
      const onWarning = ({ code, message }) => warnings.push(`${code} ${message}`);
      const documents = [OTTERS, ...articles(3)];
      const explain = (scope) => collect(scope.explainAll(documents, { onWarning, maxLength: 12 }));
      const packed = await explain(await openStandIn(t, { dtype }));
      t.notRegex(warnings.join(), /PLAIN_ATTENTION/);

      for (const name of broken) plant(t, name, 1);
      const plain = await explain(await openStandIn(t, { dtype }));
      const logProbabilities = (records) =>
        records.map(({ decisions }) => decisions.map((d) => d.logProbability));
      near(t, logProbabilities(plain), logProbabilities(packed), dtype === "fp32" ? 1e-4 : 0.05);
      t.is(
        warnings.filter((warning) => warning.startsWith("PLAIN_ATTENTION") && told.test(warning)).length,
        1,
      );
    },
  );
}

test.serial("a step of a search makes one upload and one wait, and no upload blocks", async (t) => {
  const scope = await openStandIn(t);
  const search = (length) =>
    counted(() => collect(scope.explainAll(articles(5), { minLength: length, maxLength: length })));
  await search(12);
  const [short, long] = [await search(12), await search(22)];
  t.deepEqual([long.waits - short.waits, long.uploads - short.uploads, long.blockingUploads], [10, 10, 0]);
});

test.serial("a hundred documents take few more kernel calls and waits than one", async (t) => {
  const scope = await openStandIn(t, { minLength: 20, maxLength: 20 });
  const [one, hundred] = [
    await counted(() => collect(scope.explainAll(articles(1)))),
    await counted(() => collect(scope.explainAll(articles(100)))),
  ];
  t.true(hundred.kernels < 1.5 * one.kernels, `${hundred.kernels} against ${one.kernels}`);
  t.true(hundred.waits < 1.5 * one.waits, `${hundred.waits} against ${one.waits}`);
});

test.serial("occlusion has batches of 100 rows, with queries, keys and values in one product", async (t) => {
  const scope = await openStandIn(t);
  const record = await scope.explain({ text: "The otters eat the trout. ".repeat(20), summary: "The" });
  const { scheduler } = scope.runtime.devices[0];
  scheduler.takeUsage();
  const { products, waits } = await counted(() =>
    scope.explain(record, { methods: ["occlusion"], decisions: "all" }),
  );
  const batches = Math.ceil((record.source.tokens.length + 1) / 100);
  t.is(scheduler.takeUsage().largestBatch, 100);
  // Two encoder layers of 4 products, two decoder layers of 7, and the logits.
  t.deepEqual({ products, waits }, { products: batches * (2 * 4 + 2 * 7 + 1), waits: batches });
});

test.serial("integrated gradients takes as many kernel calls for all decisions as for two", async (t) => {
  const scope = await openStandIn(t);
  const path = { layer: "encoder", baseline: "masked", nodes: [0.2, 0.8], weights: [0.5, 0.5] };
  const kernels = (decisions) =>
    withSubject(
      scope,
      OTTERS,
      { decisions },
      async (subject) => (await counted(() => subject.integrate(path))).kernels,
    );
  t.is(await kernels("all"), await kernels([1, 4]));
});

test.serial("two devices share a run, and write what the CPU does", async (t) => {
  const folder = scratch(t);
  const data = writeLines(folder, "data.jsonl", articles(12));
  const options = {
    ...TINY,
    threads: 1,
    maxLength: 12,
    methods: ["integrated-gradients"],
    sample: 2,
    steps: 2,
  };
  await run(data, { ...options, device: "cpu", out: join(folder, "cpu") });
  await run(data, { ...options, device: "privateuseone:all", out: join(folder, "both") });
  sameRecords(t, join(folder, "both"), join(folder, "cpu"));

  const scope = await openStandIn(t, { device: "privateuseone:all" });
  await collect(scope.explainAll(articles(12)));
  t.is(scope.device.name, "privateuseone:0,privateuseone:1");
  t.deepEqual(
    scope.runtime.devices.map(({ scheduler }) => scheduler.takeUsage().operations.get("generate").rows),
    [6, 6],
  );
  await t.throwsAsync(openStandIn(t, { device: "privateuseone:0,privateuseone:2" }), {
    code: "DEVICE_UNAVAILABLE",
  });
});

test.serial("a document that does not fit in memory is set aside by name, and the run goes on", async (t) => {
  const folder = scratch(t);
  const huge = { id: "huge", text: "The otters eat the trout. ".repeat(100) };
  const data = writeLines(folder, "data.jsonl", articles(4).toSpliced(1, 0, huge));
  const failures = [];
  plant(t, "capacity", standIn.read().used + 1.4e6);
  const options = {
    ...TINY,
    device: STAND_IN,
    threads: 1,
    memory: 2 ** 30,
    maxLength: 12,
    out: join(folder, "out"),
  };
  t.like(await run(data, { ...options, onFailure: (failure) => failures.push(failure) }), {
    done: 4,
    failed: 1,
  });
  t.regex(failures[0].reason, /"huge".*does not fit in memory/);
});
