// Agreement on facebook/bart-large-cnn and facebook/bart-base, which are downloaded.
import test from "ava";
import { open } from "../../dist/index.js";
import { near, recordFor, reference, tolerances } from "../support/agreement.js";
import { DEVICE } from "../support/tiny.js";

const scope = await open({ ...DEVICE, threads: undefined });
const expectations = reference("bart-large-cnn.jsonl");
// Rounding alone moves these scores: transformers' own differ by 6% between fp32 and fp64. The tiny models hold them to 0.02%.
const ROUGH = "integrated-gradients-embedding";
const SOURCE = "The news came on Monday.";

for (const [i, given] of reference("real-cases.jsonl").entries()) {
  test(`every field of "${given.id}"`, async (t) => {
    near(t, await recordFor(scope, given, expectations[i]), expectations[i], (path, row) =>
      tolerances({ numbers: 0.003, scores: path.includes(ROUGH) ? 0.1 : 0.02 })(path, row),
    );
  });
}

test("S∅ reproduces the paper's Tables 3 and 9, but for one row", async (t) => {
  const missed = await Promise.all(
    reference("paper-tables-3-and-9.jsonl").map(async ({ prefix, target, empty }) => {
      const { decisions } = await scope.explain(
        { text: SOURCE, summary: prefix + target },
        { decoderStart: "bare" },
      );
      const [top] = decisions.find(({ start }) => start === prefix.length).top.empty;
      return top.text === empty.text && Math.abs(top.probability - empty.probability) <= 0.07 ? [] : prefix;
    }),
  );
  t.deepEqual(missed.flat(), ["The costume was designed by three-"]);
});

test("LM∅ fills in Obama after Barack", async (t) => {
  const { decisions } = await scope.explain({ text: SOURCE, summary: "President Barack Obama" });
  t.is(decisions.at(-1).top.lm[0].text, " Obama");
});
