// Agreement on facebook/bart-large-cnn and facebook/bart-base, which are downloaded.
import test from "ava";
import { open } from "../../dist/index.js";
import { near, recordFor, reference, tolerances } from "../support/agreement.js";
import { DEVICE } from "../support/tiny.js";

const scope = await open({ ...DEVICE, threads: undefined });
const expectations = reference("bart-large-cnn.jsonl");
const SOURCE = "The news came on Monday.";

for (const [i, given] of reference("real-cases.jsonl").entries()) {
  test(`every field of "${given.id}"`, async (t) => {
    near(
      t,
      await recordFor(scope, given, expectations[i]),
      expectations[i],
      tolerances({ numbers: 0.003, scores: 0.02 }),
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
