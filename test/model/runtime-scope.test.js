// The library's calls: overlapping, cancelled, followed and closed.
import { getEventListeners } from "node:events";
import test from "ava";
import { open, SumscopeError } from "../../dist/index.js";
import { collect, openTiny } from "../support/scopes.js";
import { OTTERS, TINY } from "../support/tiny.js";

const SLOW = { id: "slow", text: "The otters eat the trout. ".repeat(60), summary: "The otters eat." };
const OCCLUSION = { methods: ["occlusion"], decisions: "all" };

test("calls that overlap share batches", async (t) => {
  const scope = await openTiny(t);
  const document = { text: "Nobody was stung.", summary: "The" };
  await scope.explain(document);
  const alone = scope.runtime.devices[0].scheduler.takeUsage().largestBatch;
  await Promise.all(Array.from({ length: 8 }, () => scope.explain(document)));
  t.true(scope.runtime.devices[0].scheduler.takeUsage().largestBatch > alone);
});

test("explainAll reads lazily, keeps the order, and sets bad documents aside", async (t) => {
  const scope = await openTiny(t);
  let read = 0;
  function* endless() {
    for (;;)
      yield { text: read++ === 2 ? " " : `Number ${"nine ".repeat(9 - (read % 9))}.`, summary: "Nine" };
  }
  const [ids, errors] = [[], []];
  for await (const { id } of scope.explainAll(endless(), {
    onError: ({ message }, { text }) => errors.push([message, text]),
  })) {
    if (ids.push(id) === 5) break;
  }
  t.deepEqual(ids, ["0", "1", "3", "4", "5"]);
  t.deepEqual(errors, [['Document "2" is blank.', " "]]);
  t.true(read <= 6 + scope.concurrency);
  await t.throwsAsync(collect(scope.explainAll([OTTERS, { text: "" }])), { code: "INVALID_DOCUMENT" });
});

test("a record comes even while the next document is still awaited", async (t) => {
  async function* stalled() {
    yield OTTERS;
    await new Promise(() => {});
  }
  const controller = new AbortController();
  const records = (await openTiny(t)).explainAll(stalled(), { signal: controller.signal });
  t.is((await records.next()).value.id, "otters");
  const next = records.next();
  controller.abort();
  await t.throwsAsync(next, { code: "ABORTED" });
});

test("progress rises to its total in every stage, and the event loop keeps turning meanwhile", async (t) => {
  const scope = await openTiny(t);
  const stages = new Map();
  const onProgress = ({ id, stage, done, total }) => {
    t.true(id === "slow" && done <= total && done >= (stages.get(stage)?.done ?? 0));
    stages.set(stage, { done, total });
  };
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  await scope.explain({ ...SLOW, summary: undefined }, { ...OCCLUSION, maxSourceTokens: 300, onProgress });
  clearInterval(timer);
  t.deepEqual([...stages.keys()].sort(), ["ablation", "occlusion", "probing", "summary"]);
  for (const { done, total } of stages.values()) t.true(total > 0 && done > 0.999 * total);
  t.true(turns > 30, `${turns} turns, against about a dozen jobs`);
});

test("aborting during a native job ends that call alone, and drops its waiting rows", async (t) => {
  const scope = await openTiny(t, { batchSize: 5 });
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "occlusion" && controller.abort();
  const cancelled = scope.explain(SLOW, { ...OCCLUSION, signal: controller.signal, onProgress });
  const neighbour = scope.explain(OTTERS, OCCLUSION);
  await t.throwsAsync(cancelled, { instanceOf: SumscopeError, code: "ABORTED" });
  t.truthy((await neighbour).decisions[0].attribution.occlusion);
  await scope.explain(OTTERS);
  t.true(scope.runtime.devices[0].scheduler.takeUsage().passes < 200);
  t.is(getEventListeners(controller.signal, "abort").length, 0);
  await t.throwsAsync(scope.explain(OTTERS, { signal: controller.signal }), { code: "ABORTED" });
  await t.throwsAsync(open({ ...TINY, signal: controller.signal }), { code: "ABORTED" });
});

test("closing ends the calls in progress, refuses later ones, and may be repeated", async (t) => {
  const scope = await openTiny(t);
  const running = scope.explain(SLOW, { ...OCCLUSION, onProgress: () => void scope.close() });
  await t.throwsAsync(running, { code: "CLOSED" });
  await Promise.all([scope.close(), scope[Symbol.asyncDispose]()]);
  await t.throwsAsync(scope.explain(OTTERS), { code: "CLOSED" });
  await t.throwsAsync(collect(scope.explainAll([OTTERS], { onError() {} })), { code: "CLOSED" });
});

test("wrong options are refused before any model is looked for, with what is expected", async (t) => {
  const refused = [
    [{ methods: ["shap"] }, /Unknown method "shap". Use random, lead, occlusion/],
    [{ temperature: 0 }, /"temperature" expects a number from 0.001 up, but got 0/],
    [{ steps: 2.5 }, /"steps" expects a whole number from 1 to 1024/],
    [{ dtype: "int4" }, /one of fp32, tf32, fp16, bf16/],
    [{ device: "gpu" }, /cpu, cuda or cuda:N/],
    [{ decisions: "some" }, /ctx, all or numbers/],
    [{ method: "lead" }, /Unknown option "method"/],
    [{ methods: ["attention"], foil: "no" }, /cannot contrast/],
    [{ methods: [{ name: "lead", attribute() {} }] }, /"lead" is taken/],
  ];
  for (const [options, message] of refused) {
    await t.throwsAsync(open({ model: "./absent", ...options }), { code: "INVALID_OPTION", message });
  }
  await t.throwsAsync(open({ ...TINY, maxSourceTokens: 1025 }), {
    code: "INVALID_OPTION",
    message: /1024 positions/,
  });
  const scope = await openTiny(t);
  await t.throwsAsync(scope.explain(OTTERS, { evaluate: true }), {
    code: "INVALID_OPTION",
    message: /needs a method/,
  });
  await t.throwsAsync(scope.explain(OTTERS, { device: "cpu" }), {
    code: "INVALID_OPTION",
    message: /belongs to open/,
  });
});

test("a preset sets the paper's settings, and options beside it win", async (t) => {
  const scope = await openTiny(t, { preset: "paper-xsum", temperature: 1 });
  t.like(scope.settings(), {
    model: { name: TINY.model },
    decoderStart: "bare",
    maxSourceTokens: 500,
    temperature: 1,
  });
  t.is(scope.settings({ maxSourceTokens: 64 }).maxSourceTokens, 64);
});
