// The scheduler's estimates of working memory, against the allocator's own count. That is the process's, so these run in turn.
import { join } from "node:path";
import test from "ava";
import { readMetadata } from "../../dist/checkpoints/checkpoint.js";
import { copyOf, editJson, writeWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { fixture, TINY } from "../support/tiny.js";

// Wide enough that the tensors which an estimate counts outweigh the small ones that it does not.
const WIDE = {
  bart: [
    TINY.lm,
    {
      d_model: 256,
      encoder_ffn_dim: 1024,
      decoder_ffn_dim: 1024,
      encoder_attention_heads: 4,
      decoder_attention_heads: 4,
      encoder_layers: 4,
      decoder_layers: 4,
    },
  ],
  t5: [
    fixture("families/t5-1.1"),
    { d_model: 256, d_ff: 640, d_kv: 64, num_heads: 4, num_layers: 4, num_decoder_layers: 4 },
  ],
  chat: [
    fixture("families/llama-3"),
    {
      hidden_size: 256,
      intermediate_size: 704,
      head_dim: 64,
      num_attention_heads: 4,
      num_key_value_heads: 2,
      num_hidden_layers: 4,
      max_position_embeddings: 8192,
    },
  ],
};

async function widened(t, [folder, config]) {
  const copy = copyOf(t, folder);
  editJson(join(copy, "config.json"), (given) => Object.assign(given, config));
  const { tensors } = await readMetadata(copy, undefined, {});
  const valuesOf = (shape) =>
    new Float32Array(shape.reduce((size, extent) => size * extent)).map((_, i) => Math.sin(i * i) / 16);
  writeWeights(
    join(copy, "model.safetensors"),
    Object.fromEntries(tensors.map(({ name, shape }) => [name, { shape, values: valuesOf(shape) }])),
  );
  return copy;
}

const document = { text: "The otters eat the trout. ".repeat(40), summary: "Nobody was stung. ".repeat(6) };
const WORK = {
  occlusion: {
    methods: [
      {
        name: "some",
        attribute: async (subject) =>
          (await subject.occlude([1, 2, 3, 4, 5, 6, 7])).map(() => subject.source.tokens.map(() => 0)),
      },
    ],
    decisions: [30],
  },
  attention: { methods: ["attention"], decisions: "all" },
  "integrated-gradients": { methods: ["integrated-gradients"], decisions: [29, 30], steps: 4 },
  "integrated-gradients-embedding": {
    methods: ["integrated-gradients-embedding"],
    decisions: [30],
    steps: 4,
  },
  "direct-gradients": { methods: ["direct-gradients"] },
};

for (const [family, model] of Object.entries(WIDE)) {
  test.serial(`${family}: no pass takes much more memory than its plan, or less than half`, async (t) => {
    const folder = await widened(t, model);
    const scope = await openTiny(t, { model: folder, lm: folder, device: "cpu", maxSourceTokens: 400 });
    const record = await scope.explain(document);
    const { runtime } = scope;
    const shares = {};
    async function measure(name, work) {
      runtime.takeUsage();
      await work();
      const { peakBytes, plannedBytes } = runtime.takeUsage();
      shares[name] = Math.max(...peakBytes.values()) / plannedBytes;
    }
    for (const [name, options] of Object.entries(WORK))
      await measure(name, () => scope.explain(record, options));
    await measure("search", () =>
      runtime.call(runtime.plan(), {}, (context) => {
        const { models, checkpoints } = context;
        const search = { ...checkpoints.summarizer.search, beams: 4, minLength: 40, maxLength: 40 };
        return models.summarizer.generate(
          Int32Array.from(record.source.tokens, ({ id }) => id),
          search,
          context.meter("search"),
        );
      }),
    );
    t.log(shares);
    t.deepEqual(
      Object.entries(shares).filter(([, share]) => !(share > 0.5 && share < 1.1)),
      [],
    );
  });
}

test.serial(
  "beside one copy of its keys and values, a long source stays within the memory limit",
  async (t) => {
    const folder = await widened(t, WIDE.chat);
    const memory = 12 * 2 ** 20;
    const scope = await openTiny(t, { model: folder, lm: folder, device: "cpu", memory, probing: false });
    const { num_hidden_layers, num_key_value_heads, head_dim } = WIDE.chat[1];
    const tokenBytes = 2 * num_hidden_layers * num_key_value_heads * head_dim * 4;
    for (const summary of ["Nobody was stung.", undefined]) {
      const text = "The otters eat the trout. ".repeat(600);
      const warnings = [];
      const options = {
        methods: ["direct-gradients"],
        maxLength: 8,
        onWarning: ({ code }) => warnings.push(code),
      };
      const record = await scope.explain({ text, summary }, options);
      await scope.whatIf(record, { without: [1] });
      const { length } = record.source.tokens;
      const { peakBytes } = scope.runtime.takeUsage();
      t.log(length, peakBytes);
      t.true(length * tokenBytes > memory);
      t.false(warnings.includes("OVER_MEMORY"));
      // The prompt and the summary add under 200 tokens.
      t.true(Math.max(...peakBytes.values()) < memory + (length + 200) * tokenBytes);
      t.true(peakBytes.get("direct-gradients") < memory, "it uses the copy that the stage before has kept");
    }
  },
);
