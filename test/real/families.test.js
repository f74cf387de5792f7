// Agreement on a small T5 and a small chat model, which are downloaded.
import test from "ava";
import { open } from "../../dist/index.js";
import { near, reference, tolerances } from "../support/agreement.js";
import { DEVICE } from "../support/tiny.js";

const expectations = reference("real-families.jsonl");

for (const [i, { model, lm, ...document }] of reference("real-family-cases.jsonl").entries()) {
  test(model, async (t) => {
    const { generated, ...expected } = expectations[i];
    const scope = await open({ ...DEVICE, threads: undefined, model, lm });
    t.teardown(() => scope.close());
    const record = await scope.explain(document, { methods: ["occlusion"], decisions: "all" });
    near(t, record, expected, tolerances({ numbers: 0.003, scores: 0.02 }));

    const { decisions } = await scope.explain(
      { sentences: document.sentences },
      { beams: 1, maxLength: generated.length + 1 },
    );
    t.deepEqual(
      decisions.map(({ id }) => id),
      generated,
    );
  });
}
