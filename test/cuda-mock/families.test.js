// Every family and method at a real model's widths, with few layers. The counts are the process's, so these run in turn.
import test from "ava";
import { METHOD_NAMES } from "../../dist/attribution/catalogue.js";
import { collect } from "../support/scopes.js";
import { fixture, TINY } from "../support/tiny.js";
import { article, bart, chat, t5 } from "./models.js";
import { enlarged, mock, openOnMock, watched } from "./watch.js";

/** Between them they have every precision. */
const FAMILIES = [
  ["bart", "fp16", bart(50265)],
  ["bart", "tf32", bart(50265)],
  ["pegasus", "bf16", bart(96103)],
  ["mbart", "fp32", bart(32001)],
  ["t5", "tf32", t5(768, 3072, 12)],
  ["t5-1.1", "bf16", t5(1024, 2816, 16)],
  ["mt5", "bf16", t5(512, 1024, 6)],
  ["llama-3", "bf16", chat(960, 2560, 15, 5, 64)],
  ["llama-3", "tf32", chat(960, 2560, 15, 15, 64)],
  ["qwen2", "fp16", chat(896, 4864, 14, 2, 64, { vocab_size: 151936 })],
  ["qwen3", "bf16", chat(1024, 3072, 16, 8, 128)],
  ["mistral", "bf16", chat(1024, 3584, 8, 2, 128, { sliding_window: 256 })],
  ["gemma-3", "bf16", chat(1152, 6912, 4, 1, 256, { sliding_window: 256 })],
  ["phi-3", "fp16", chat(768, 2048, 8, 8, 96, { sliding_window: 2047 })],
];

/** Of many lengths, as in a data set. Those that are cut have an odd number of tokens, which is the worst for a GPU. */
const documents = Array.from({ length: 24 }, (_, id) => ({ id, text: article(4 + 2 * id) }));

for (const [family, dtype, sizes] of FAMILIES) {
  test.serial(`${family} in ${dtype}`, async (t) => {
    const model = await enlarged(t, family === "bart" ? TINY.lm : fixture(`families/${family}`), sizes);
    const scope = await openOnMock(t, model, { dtype, maxSourceTokens: 501, maxLength: 41, beams: 4 });
    const faults = {};
    async function check(name, work) {
      const { counts, ofPlan, faults: found } = await watched(scope, work);
      t.log(
        name,
        Object.entries(ofPlan)
          .map(([operation, share]) => `${operation} ${share.toFixed(2)}`)
          .join(", "),
      );
      if (counts.unalignedFlop > 0.01 * counts.flop) found.push("unaligned products");
      if (counts.fullPrecisionFlop !== (dtype === "fp32" ? counts.flop : 0))
        found.push("products in another precision");
      if (found.length > 0) faults[name] = found;
    }

    let records;
    await check("analysis", async () => (records = await collect(scope.explainAll(documents))));
    for (const method of METHOD_NAMES) {
      const many = method === "direct-gradients" || method === "attention";
      const options = {
        methods: [method],
        decisions: method.endsWith("embedding") ? [3, 30] : "all",
        steps: 8,
      };
      await check(method, () =>
        collect(scope.explainAll(many ? records : [records[5], records.at(-1)], options)),
      );
    }
    await check("the four tests", () =>
      scope.explain(records.at(-1), { methods: ["lead"], sample: 4, evaluate: true }),
    );
    t.deepEqual(faults, {});

    await scope.close();
    t.true(mock.held < 0.2e9, `${mock.held} bytes are held after close()`);
  });
}

for (const [family, dtype, sizes] of FAMILIES.filter(([family]) => /llama|gemma/.test(family))) {
  test.serial(`${family} in ${dtype}, on a source that is read in pieces`, async (t) => {
    const model = await enlarged(t, fixture(`families/${family}`), {
      ...sizes,
      max_position_embeddings: 32768,
    });
    const scope = await openOnMock(t, model, { dtype, memory: 2 ** 28, maxLength: 41, probing: false });
    const text = article(1500);
    const warnings = [];
    const options = { methods: ["direct-gradients"], onWarning: ({ code }) => warnings.push(code) };
    const { counts, ofPlan, faults } = await watched(scope, async () => {
      const record = await scope.explain({ text }, options);
      t.true(record.source.tokens.length > 16_000);
      await scope.explain({ text, summary: article(8) }, options);
      await scope.explain(record, { ...options, steps: 2 });
    });
    t.log(ofPlan);
    t.deepEqual(faults, []);
    t.false(warnings.includes("OVER_MEMORY"));
    t.true(counts.unalignedFlop < 0.01 * counts.flop);
  });
}
