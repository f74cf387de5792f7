import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { benchTwoStage } from "sumscope";
import { articles } from "../support/runs.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { OTTERS } from "../support/tiny.js";

const DOCUMENTS = articles(3).map((document) => ({ ...document, summary: "The bridge shut for days." }));
const namesIn = ({ perDecision }) => perDecision.methods.map(({ method }) => method);

// These read the process's peak memory and the device's usage, so they run in turn.
test.serial("any methods stand side by side, and one alone joins the paper's pair", async (t) => {
  const scope = await openTiny(t);
  const bench = (method) => benchTwoStage(scope, [OTTERS], { method, only: "decision" });
  t.deepEqual(namesIn(await bench("s+attention")), ["attention", "s+attention"]);
  t.deepEqual(namesIn(await bench("direct-gradients")), ["occlusion", "s+occlusion", "direct-gradients"]);
  const { perDecision } = await bench(["s+occlusion", "direct-gradients"]);
  t.like(perDecision, { decisions: 1, plain: { method: "s+occlusion" }, twoStage: { passes: 1 + 2 * 4 } });
  await t.throwsAsync(bench(["occlusion", "occlusoin"]), { message: /Unknown method "occlusoin"/ });
});

test.serial("extrapolated occlusion has the arithmetic of the whole", async (t) => {
  const scope = await openTiny(t, { batchSize: 4 });
  const plain = async (extrapolate) =>
    (await benchTwoStage(scope, DOCUMENTS, { only: "decision", extrapolate })).perDecision.plain;
  const [whole, scaled] = [await plain(false), await plain(true)];
  t.is(scaled.passes, whole.passes);
  t.true(Math.abs(scaled.gflop / whole.gflop - 1) < 1e-9);
});

test.serial("it resumes after a cut, and measures only what the file lacks", async (t) => {
  const scope = await openTiny(t);
  const out = join(scratch(t), "new", "table.jsonl");
  const seen = [];
  const spy = { name: "spy", attribute: ({ id, source }) => (seen.push(id), [source.tokens.map(() => 0)]) };
  const options = { method: ["occlusion", spy], only: "decision", out };
  await benchTwoStage(scope, DOCUMENTS.slice(0, 2), options);
  writeFileSync(out, readFileSync(out, "utf8").slice(0, -20));

  const resumed = await benchTwoStage(scope, DOCUMENTS, options);
  t.deepEqual(seen, ["doc-0", "doc-1", "doc-1", "doc-2"]);
  t.deepEqual((await benchTwoStage(scope, DOCUMENTS, options)).perDecision, resumed.perDecision);
  t.is(seen.length, 4);
  t.like(resumed, { documents: 3, perDecision: { documents: 3, decisions: 3 } });

  await benchTwoStage(scope, [{ ...DOCUMENTS[0], text: "Another text under the same id." }], options);
  t.is(seen.length, 5);
});

test.serial("a file of other conditions, or of anything else, is refused and left as it is", async (t) => {
  const [scope, colder] = [await openTiny(t), await openTiny(t, { temperature: 0.25 })];
  const out = join(scratch(t), "table.jsonl");
  await benchTwoStage(scope, [OTTERS], { only: "decision", out });
  const before = readFileSync(out, "utf8");
  await t.throwsAsync(benchTwoStage(colder, [OTTERS], { out }), {
    code: "RUN_MISMATCH",
    message: /temperature is 0.25, not 0.5/,
  });
  await t.throwsAsync(benchTwoStage(scope, [OTTERS], { out, extrapolate: true }), {
    message: /extrapolate is true, not false/,
  });
  t.is(readFileSync(out, "utf8"), before);

  for (const text of [JSON.stringify(OTTERS), "id,text\n1,It rained.\n", "Notes with no line end"]) {
    writeFileSync(out, text);
    await t.throwsAsync(benchTwoStage(scope, [OTTERS], { out }), { code: "INVALID_INPUT" });
    t.is(readFileSync(out, "utf8"), text);
  }
});
