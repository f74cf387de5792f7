// Direct gradients on real weights, against their definition computed one decision at a time.
import test from "ava";
import { open } from "../../dist/index.js";
import { near, reference, tolerances } from "../support/agreement.js";
import { DEVICE } from "../support/tiny.js";

for (const { model, decisions, ...document } of reference("real-direct.jsonl")) {
  test(model, async (t) => {
    const scope = await open({
      ...DEVICE,
      threads: undefined,
      model,
      lm: /t5/.test(model) ? model : undefined,
    });
    t.teardown(() => scope.close());
    const record = await scope.explain(document, { methods: ["direct-gradients"] });
    near(t, record.decisions, decisions, tolerances({ numbers: 0, scores: 0.02 }));
  });
}
