// LoRA adapters that PEFT wrote, held to what PEFT makes of them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { readCheckpoint } from "../../dist/checkpoints/checkpoint.js";
import { selectTensors, weightOf } from "../../dist/checkpoints/tensors.js";
import { exportModel, open } from "../../dist/index.js";
import { near, reference } from "../support/agreement.js";
import { copyOf, readWeights, withSettings, withWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture } from "../support/tiny.js";

const CASES = reference("adapters.jsonl");
const FUSED = CASES.find(({ adapter }) => adapter === "fused");
const folderOf = ({ adapter }) => fixture(`adapters/${adapter}`);
const baseOf = ({ base }) => fixture(`families/${base}`);

async function agrees(t, expected, options) {
  const { decisions } = await (
    await openTiny(t, { lm: baseOf(expected), ...options })
  ).explain(expected.document);
  near(
    t,
    decisions.map(({ logProbability }) => logProbability.full),
    expected.logProbabilities,
    1e-4,
  );
}

for (const expected of CASES) {
  test(`${expected.adapter}: on its base, and exported`, async (t) => {
    const archive = join(scratch(t), "merged.pt");
    await exportModel(folderOf(expected), archive);
    for (const model of [folderOf(expected), archive]) await agrees(t, expected, { model });
  });
}

test("an adapter on a quantized base takes the one that is given, which counts in its revision", async (t) => {
  const base = baseOf(FUSED);
  const quantized = withSettings(t, "config.json", { quantization_config: { load_in_4bit: true } }, base);
  const model = withSettings(
    t,
    "adapter_config.json",
    { base_model_name_or_path: quantized },
    folderOf(FUSED),
  );
  await t.throwsAsync(open({ model }), { code: "INVALID_MODEL", message: /adapter.*quantized.*--base/ });
  await agrees(t, FUSED, { model, base });

  const other = withWeights(t, (weights) => (weights["model.norm.weight"].values[0] += 1), base);
  const revisions = await Promise.all(
    [base, copyOf(t, base), other].map(
      async (name) => (await readCheckpoint(model, undefined, {}, name)).identity.revision,
    ),
  );
  t.deepEqual(
    revisions.map((revision) => revision === revisions[0]),
    [true, true, false],
  );
  await t.throwsAsync(open({ model: base, base }), {
    code: "INVALID_OPTION",
    message: /"base".*not an adapter/,
  });
});

test("new tokens without their embeddings are refused with the remedy", async (t) => {
  const drop = (weights) => delete weights["base_model.model.lm_head.weight"];
  const model = withWeights(t, drop, fixture("adapters/resized-mt5"), "adapter_model.safetensors");
  await t.throwsAsync(open({ model, lm: model }), {
    message: /vocabulary of its own.*lm_head.*merge_and_unload/,
  });
});

test("an mlx-lm adapter is refused by name", async (t) => {
  const model = scratch(t);
  const settings = { model: baseOf(FUSED), fine_tune_type: "lora", lora_parameters: { rank: 2 } };
  writeFileSync(join(model, "adapter_config.json"), JSON.stringify(settings));
  await t.throwsAsync(open({ model }), { code: "INVALID_MODEL", message: /mlx-lm.*mlx_lm.fuse/ });
});

for (const [wrapper, rename] of Object.entries({
  "torch.compile": (name) => `_orig_mod.${name}`,
  "torch.compile on each layer": (name) => name.replace(/layers\.\d+\./, "$&_orig_mod."),
  "data-parallel training": (name) => `module.${name}`,
})) {
  test(`tensors saved through ${wrapper} are the same model`, async (t) => {
    function renameAll(weights) {
      for (const [name, tensor] of Object.entries(weights)) {
        delete weights[name];
        weights[rename(name)] = tensor;
      }
    }
    const model = withWeights(t, renameAll, folderOf(FUSED), "adapter_model.safetensors");
    await agrees(t, FUSED, { model, base: withWeights(t, renameAll, baseOf(FUSED)) });
  });
}

test("a multimodal checkpoint loads under transformers' newer names too", async (t) => {
  const expected = CASES.find(({ adapter }) => adapter === "multimodal");
  t.true("language_model.model.norm.weight" in readWeights(join(baseOf(expected), "model.safetensors")));
  function renameAll(weights) {
    for (const [name, tensor] of Object.entries(weights)) {
      delete weights[name];
      weights[`model.${name.replace("language_model.model.", "language_model.")}`] = tensor;
    }
  }
  await agrees(t, expected, { model: folderOf(expected), base: withWeights(t, renameAll, baseOf(expected)) });
});

test("a tensor's description transposes and slices it, and its adapter with it", (t) => {
  const file = join(baseOf(FUSED), "model.safetensors");
  const matrix = (name, offset, ...shape) => ({
    name,
    file,
    dtype: "fp32",
    offset,
    shape,
    strides: [shape[1], 1],
  });
  const spec = {
    name: "k",
    shape: [2, 4],
    within: { name: "qk", shape: [4, 6], firstRow: 3, transposed: true },
  };
  const [selected] = selectTensors([matrix("qk", 0, 4, 6)], [spec]).selected;
  selected.stored.adapter = { down: matrix("a", 100, 1, 6), up: matrix("b", 200, 4, 1), scale: 1 };
  t.like(weightOf(selected), {
    name: "k",
    offset: 12,
    shape: [2, 4],
    strides: [1, 6],
    adapter: { up: { offset: 112, shape: [2, 1] }, down: { offset: 200, shape: [1, 4] } },
  });
});
