// Our own matrix products, at depths that their blocks do not divide.
import { cpSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { near, tolerances } from "../support/agreement.js";
import { editJson, readWeights, withWeights, writeWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { OTTERS, TINY, VOCABULARY } from "../support/tiny.js";

const HUB_CACHE = join(tmpdir(), `sumscope-hub-${process.pid}`);
Object.assign(process.env, { HF_HUB_CACHE: HUB_CACHE, HF_HUB_OFFLINE: "1" });
test.after.always(() => rmSync(HUB_CACHE, { recursive: true, force: true }));

/** Returns the name under which a copy of the folder opens as a hub model, and where that copy is. */
function inHubCache(folder, repository) {
  const commit = "0".repeat(40);
  const model = join(HUB_CACHE, `models--tiny--${repository}`, "snapshots", commit);
  cpSync(folder, model, { recursive: true });
  return { name: `tiny/${repository}@${commit}`, model };
}

/**
 * The tiny summarizer with `depth` units in each feed-forward layer. Each unit is a copy of one of the old ones, and
 * the copies share its output unevenly. So the model is the same function, which is held to transformers elsewhere.
 */
function deepened(t, depth) {
  const folder = withWeights(t, (weights) => {
    for (const name of Object.keys(weights).filter((name) => name.endsWith("fc1.weight"))) {
      const [into, bias, out] = ["fc1.weight", "fc1.bias", "fc2.weight"].map(
        (end) => weights[name.replace("fc1.weight", end)],
      );
      const [units, width] = into.shape;
      const origin = (unit) => (unit + Math.floor(unit / units)) % units;
      const part = (unit) => 1 + (unit % 7);
      const wholes = Array(units).fill(0);
      for (let unit = 0; unit < depth; unit++) wholes[origin(unit)] += part(unit);
      const remake = (tensor, [rows, columns], at) =>
        Object.assign(tensor, {
          values: Float32Array.from({ length: rows * (columns ?? 1) }, (_, i) =>
            at(Math.floor(i / (columns ?? 1)), i % columns),
          ),
          shape: columns ? [rows, columns] : [rows],
        });
      remake(into, [depth, width], (unit, i) => into.values[origin(unit) * width + i]);
      remake(bias, [depth], (unit) => bias.values[origin(unit)]);
      remake(
        out,
        [width, depth],
        (i, unit) => (out.values[i * units + origin(unit)] * part(unit)) / wholes[origin(unit)],
      );
    }
  });
  editJson(join(folder, "config.json"), (config) =>
    Object.assign(config, { encoder_ffn_dim: depth, decoder_ffn_dim: depth }),
  );
  return folder;
}

/** Each row has three tokens. They repeat after 100 rows, so a small batch gives a large one's answers. */
function submit({ runtime }, count) {
  const [{ engine }] = runtime.devices;
  const rows = Array.from({ length: count }, (_, i) => ({
    source: Int32Array.of(0, 9 + (i % 100), 2),
    prefix: Int32Array.of(2, 0, 7 + (i % 100)),
    positions: Int32Array.of(1, 2),
    tokens: Int32Array.of(7, 8),
  }));
  const tempering = { temperature: 1, vocabulary: VOCABULARY };
  return engine.submit("score", { model: 0, tempering, chunk: 512, rows }).result;
}

const score = async (scope, count) => [...(await submit(scope, count)).values];

// Two whole blocks of 1,024 and a part. The first depth fills AVX-512's vectors, and the second only AVX2's.
for (const depth of [2096, 2088]) {
  test(`products of any number of rows are right at a depth of ${depth}`, async (t) => {
    const expected = Array(6)
      .fill(await score(await openTiny(t), 100))
      .flat();
    const deep = await openTiny(t, { model: deepened(t, depth), threads: 2 });
    for (const count of [1, 2, 3, 5, 13, 33, 42, 50, 95, 256, 257, 600])
      near(t, await score(deep, count), expected.slice(0, 2 * count), 1e-4);
  });
}

// The first depth is a whole number of the backward product's panels, and the second is left to the BLAS.
for (const depth of [2112, 2088]) {
  test(`gradients are right at a depth of ${depth}`, async (t) => {
    const options = { methods: ["direct-gradients"], steps: 5, threads: 2 };
    const [found, expected] = await Promise.all(
      [deepened(t, depth), TINY.model].map(async (model) =>
        (await openTiny(t, { ...options, model })).explain(OTTERS),
      ),
    );
    near(t, found.decisions, expected.decisions, tolerances({ numbers: 1e-4, scores: 2e-4 }));
  });
}

// Alone, since all engines of a process share one count of memory.
test.serial("a product of many rows holds no second copy of them", async (t) => {
  const [rows, depth] = [2000, 2096];
  const { peakBytes } = await submit(await openTiny(t, { model: deepened(t, depth) }), rows);
  const copies = peakBytes / (3 * rows * depth * 4);
  t.true(copies > 1 && copies < 1.5, `${copies} copies`);
});

// A search reads such weights from a copy in 16 bits. A supplied summary's pass reads them as they are stored.
for (const [type, round] of Object.entries({
  fp16: (value) => Math.round(value * 256) / 256,
  bf16: (value) =>
    new Float32Array(
      new Uint32Array(Float32Array.of(value).buffer).map((bits) => bits & 0xffff0000).buffer,
    )[0] /
    2 ** 30,
})) {
  test(`a search over weights that fit ${type} predicts what one pass does`, async (t) => {
    // For bf16, the values are made too small for fp16, and the next layer scales them back.
    const folder = withWeights(t, (weights) => {
      for (const [name, { values }] of Object.entries(weights)) {
        if (type === "fp16" || /v_proj/.test(name)) values.set(values.map(round));
        else if (/out_proj.weight/.test(name)) values.set(values.map((value) => round(value) * 2 ** 60));
      }
    });
    const { name, model } = inHubCache(folder, type);
    const scope = await openTiny(t, { model: name, minLength: 20 });
    const searched = await scope.explain({
      text: "The journey will take nine hours, with a stop in Gothenburg.",
    });
    const passed = await scope.explain(searched, { temperature: 0.6 });
    const logProbabilities = ({ decisions }) => decisions.map(({ logProbability }) => logProbability.full);
    t.true(searched.decisions.length > 10);
    near(t, logProbabilities(searched), logProbabilities(passed), 1e-4);

    // A file in the hub's cache is mapped, so a change to it reaches all that is not a copy.
    if (process.arch !== "x64") return;
    const file = join(model, "model.safetensors");
    const weights = readWeights(file);
    weights["model.decoder.layers.0.self_attn.out_proj.weight"].values.fill(0);
    writeWeights(file, weights, "r+");
    const again = await scope.explain({ text: searched.source.text });
    near(t, logProbabilities(again), logProbabilities(searched), 1e-4);
    const changed = logProbabilities(await scope.explain(searched, { temperature: 0.6 }));
    t.true(changed.some((value, i) => Math.abs(value - logProbabilities(passed)[i]) > 0.01));
  });
}
