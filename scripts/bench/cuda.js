// Checks a GPU: the agreement tests, then the benchmarks in each precision. It needs no network: where the real
// models are not to be had, it uses random weights of their shapes, which take the same time.
//
//   npm run check:cuda [-- --device cuda:1 --dtypes tf32,bf16 --articles 256 --random]
import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { renderStages } from "../../dist/bench/tables.js";
import { benchStages, open, setup } from "../../dist/index.js";
import { requiredTensors } from "../../dist/checkpoints/weights/bart.js";

const { values: flags } = parseArgs({
  options: {
    device: { type: "string", default: "cuda" },
    dtypes: { type: "string", default: "fp32,tf32,fp16,bf16" },
    articles: { type: "string", default: "256" },
    tokens: { type: "string", default: "500" },
    random: { type: "boolean", default: false },
  },
});
const { device } = flags;
const TINY = "test/fixtures/tiny/summarizer";

/** @type {(folder: string, width: number, layers: number) => string} */
function writeRandomBart(folder, width, layers) {
  const stack = { layers, heads: width / 64, inner: 4 * width };
  const config = { model_type: "bart", vocab_size: 50265, d_model: width };
  for (const name of ["encoder", "decoder"]) {
    Object.assign(config, {
      [`${name}_layers`]: layers,
      [`${name}_attention_heads`]: stack.heads,
      [`${name}_ffn_dim`]: stack.inner,
    });
  }
  // A random model never ends a summary, so the limit stands in for bart-large-cnn's typical length.
  const search = {
    num_beams: 4,
    min_length: 56,
    max_length: 70,
    no_repeat_ngram_size: 3,
    forced_bos_token_id: 0,
  };
  mkdirSync(folder);
  writeFileSync(join(folder, "config.json"), JSON.stringify({ ...config, ...search }));
  copyFileSync(join(TINY, "tokenizer.json"), join(folder, "tokenizer.json"));

  let end = 0;
  const tensors = Array.from(
    requiredTensors({ vocabulary: 50265, positions: 1024, width, encoder: stack, decoder: stack }),
    ([name, shape]) => [
      name,
      { dtype: "F32", shape, data_offsets: [end, (end += 4 * shape[0] * (shape[1] ?? 1))] },
    ],
  );
  const json = JSON.stringify(Object.fromEntries(tensors));
  const header = json.padEnd(Math.ceil(json.length / 8) * 8);
  const file = join(folder, "model.safetensors");
  writeFileSync(
    file,
    Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), Buffer.from(header)]),
  );
  for (const [
    name,
    {
      data_offsets: [from, to],
    },
  ] of tensors) {
    const values = new Float32Array((to - from) / 4).fill(/norm.*weight/.test(name) ? 1 : 0);
    for (let i = 0; i < values.length; i++) values[i] += (Math.random() - 0.5) / 16;
    appendFileSync(file, values);
  }
  return folder;
}

/** @returns {{ model: string, lm: string }} */
function randomModels() {
  const folder = mkdtempSync(join(tmpdir(), "sumscope-random-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return {
    model: writeRandomBart(join(folder, "large"), 1024, 12),
    lm: writeRandomBart(join(folder, "base"), 768, 6),
  };
}

await setup({ model: TINY, lm: "test/fixtures/tiny/lm", device });
const real = !flags.random && (await setup({ device }).then(Boolean, () => false));
const tests = [
  "test/model/{reference,search,attribution,engine}.test.js",
  ...(real ? ["test/real/*.test.js"] : []),
];
const env = { ...process.env, SUMSCOPE_TEST_DEVICE: device };
const { status } = spawnSync(process.execPath, ["node_modules/.bin/ava", ...tests], {
  env,
  stdio: "inherit",
});
if (status !== 0) process.exit(1);

const models = real ? {} : randomModels();
const text = ["benchmark", "article", "benchmark"]
  .map((name) => readFileSync(`examples/${name}.txt`, "utf8"))
  .join("\n");
let first, exact;
for (const dtype of flags.dtypes.split(",")) {
  console.log(`\n${device}, ${dtype}, ${real ? "bart-large-cnn" : "random weights"}`);
  const scope = await open({ ...models, device, dtype, maxSourceTokens: Number(flags.tokens) });
  const articles = Array.from({ length: Number(flags.articles) }, (_, i) => ({ text: `${i}: ${text}` }));
  const analysis = await benchStages(scope, articles);
  console.log(
    `${renderStages(analysis)}\n${(articles.length / analysis.seconds).toFixed(2)} articles a second`,
  );

  // Every precision explains the first one's summary, so that the scores can be compared.
  const plain = await scope.explain(first ?? { text });
  first ??= plain;
  const start = performance.now();
  const record = await scope.explain(plain, { methods: ["occlusion"], decisions: "all" });
  console.log(
    `occlusion of ${record.source.tokens.length} tokens for all ${record.decisions.length} decisions: ${((performance.now() - start) / 1000).toFixed(2)} s`,
  );
  exact ??= record;
  const errors = record.decisions.map(({ attribution: { occlusion } }, i) => {
    const expected = exact.decisions[i].attribution.occlusion;
    return (
      Math.max(...occlusion.map((score, at) => Math.abs(score - expected[at]))) /
      Math.max(...expected.map(Math.abs))
    );
  });
  const sameModes = record.decisions.filter(({ mode }, i) => mode === exact.decisions[i].mode).length;
  const median = errors.sort((a, b) => a - b)[errors.length >> 1];
  if (record !== exact) {
    console.log(
      `against ${exact.settings.dtype}: ${sameModes} modes equal; the median decision's worst score is off by ${(100 * median).toFixed(1)}% of its largest`,
    );
  }
  await scope.close();
}
