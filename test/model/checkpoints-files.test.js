// Models as users have them, whole and damaged.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { exportModel, open } from "../../dist/index.js";
import { readCheckpoint } from "../../dist/checkpoints/checkpoint.js";
import { near } from "../support/agreement.js";
import { copyOf, editJson, readWeights, withWeights, writeWeights } from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { OTHER, OTTERS, TINY } from "../support/tiny.js";

const EMBEDDING = "model.decoder.embed_tokens.weight";
const GENERATED = { ...OTTERS, summary: undefined };

async function sameAs(t, options, plain = {}) {
  const [record, expected] = await Promise.all(
    [options, plain].map(async (o) => (await openTiny(t, o)).explain(GENERATED)),
  );
  near(t, record.decisions, expected.decisions, 1e-5);
}

const refused = (t, options, message) =>
  t.throwsAsync(open({ ...TINY, ...options }), { code: "INVALID_MODEL", message });

for (const name of ["model.shared.weight", "model.encoder.embed_tokens.weight", "lm_head.weight"]) {
  test(`the tied embedding may be called ${name}`, async (t) => {
    const model = withWeights(t, (weights) => {
      weights[name] = weights[EMBEDDING];
      delete weights[EMBEDDING];
    });
    await sameAs(t, { model });
  });
}

test("an untied output layer is used", async (t) => {
  const { shape, values } = readWeights(join(TINY.model, "model.safetensors"))[EMBEDDING];
  const model = withWeights(t, (weights) => {
    weights["lm_head.weight"] = { shape, values: values.map(() => 0) };
  });
  editJson(join(model, "config.json"), (config) => (config.tie_word_embeddings = false));
  const { decisions } = await (await openTiny(t, { model })).explain(OTTERS);
  near(t, decisions[0].logProbability.full, -Math.log(shape[0]), 1e-4);
});

test("weights in shards", async (t) => {
  const model = copyOf(t);
  const weights = Object.entries(readWeights(join(model, "model.safetensors")));
  const shardOf = (name) => (name.includes("encoder.") ? "one.safetensors" : "two.safetensors");
  for (const shard of ["one.safetensors", "two.safetensors"]) {
    writeWeights(join(model, shard), Object.fromEntries(weights.filter(([name]) => shardOf(name) === shard)));
  }
  const index = { weight_map: Object.fromEntries(weights.map(([name]) => [name, shardOf(name)])) };
  writeFileSync(join(model, "model.safetensors.index.json"), JSON.stringify(index));
  rmSync(join(model, "model.safetensors"));
  await sameAs(t, { model });
});

test("a folder without a tokenizer takes another's", async (t) => {
  const model = copyOf(t);
  rmSync(join(model, "tokenizer.json"));
  await refused(t, { model }, /no tokenizer.json.*--tokenizer/);
  await sameAs(t, { model, tokenizer: OTHER });

  const archive = join(scratch(t), "lent.pt");
  await exportModel(model, archive, { tokenizer: OTHER });
  await sameAs(t, { model: archive });
});

test("exported archives serve as the summarizer and as the language model", async (t) => {
  const [model, lm] = ["model.pt", "lm.pt"].map((name) => join(scratch(t), name));
  await Promise.all([exportModel(OTHER, model), exportModel(TINY.lm, lm)]);
  await sameAs(t, { model, lm }, { model: OTHER });
  await refused(
    t,
    { model: join(TINY.lm, "pytorch_model.bin") },
    /not a whole archive from `sumscope export-model`/,
  );
  await t.throwsAsync(exportModel(OTHER, join(scratch(t), "no/such.pt")), { code: "WRITE_FAILED" });
});

test("a folder's revision follows its weights, not its place", async (t) => {
  const changed = withWeights(t, (weights) => (weights[EMBEDDING].values[5000] += 1e-3));
  const [original, moved, other] = await Promise.all(
    [TINY.model, copyOf(t), changed].map((name) => readCheckpoint(name, undefined, {})),
  );
  t.is(moved.identity.revision, original.identity.revision);
  t.not(other.identity.revision, original.identity.revision);
});

const WEIGHT_FILES = [
  [TINY.model, "model.safetensors"],
  [TINY.lm, "pytorch_model.bin"],
  [OTHER, "pytorch_model.bin"],
];

for (const [folder, file] of WEIGHT_FILES) {
  const name = `${folder.split("/").at(-1)}/${file}`;

  test(`${name} cut short is refused, naming the file`, async (t) => {
    const model = copyOf(t, folder);
    const size = readFileSync(join(model, file)).length;
    for (const length of [size - 3000, 2000, 5, 0]) {
      truncateSync(join(model, file), length);
      await refused(t, { model }, new RegExp(file));
    }
  });

  test(`${name} with damaged bytes is read or refused with a code`, async (t) => {
    const model = copyOf(t, folder);
    const whole = readFileSync(join(model, file));
    const damage = fc.array(fc.tuple(fc.nat(8000), fc.nat(255)), { minLength: 1, maxLength: 3 });
    let refusals = 0;
    const property = fc.asyncProperty(damage, async (changes) => {
      const bytes = Buffer.from(whole);
      for (const [at, value] of changes) bytes[at] = value;
      writeFileSync(join(model, file), bytes);
      const error = await readCheckpoint(model, undefined, {}).then(
        () => null,
        (error) => error,
      );
      refusals += Number(error !== null);
      return error === null || (error.code === "INVALID_MODEL" && error.message.includes(file));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
    t.true(refusals > 10);
  });
}

test("a pickle that names code is refused, not run", async (t) => {
  const model = copyOf(t, OTHER);
  const path = join(model, "pytorch_model.bin");
  writeFileSync(
    path,
    readFileSync(path, "latin1").replace("collections\nOrderedDict", "builtins\nprint"),
    "latin1",
  );
  await refused(t, { model }, /holds a builtins.print, not plain weights/);
});

test("a missing tensor, a wrong shape and another architecture are each named", async (t) => {
  const model = withWeights(t, (weights) => delete weights["model.decoder.layers.1.fc2.bias"]);
  await refused(t, { model }, /model.safetensors lacks the tensor decoder.layers.1.fc2.bias/);
  editJson(join(model, "config.json"), (config) => (config.encoder_ffn_dim = 65));
  await refused(
    t,
    { model },
    /encoder.layers.0.fc1.weight of shape \[64, 32\], but config.json implies \[65, 32\]/,
  );
  editJson(join(model, "config.json"), (config) => (config.model_type = "mamba"));
  await refused(t, { model }, /has the model_type mamba. sumscope takes bart/);
  await t.throwsAsync(open({ ...TINY, model: "./no/such/folder" }), { code: "MODEL_NOT_FOUND" });
});

test("weights that hold a NaN give an error, not a record", async (t) => {
  const model = withWeights(t, (weights) => (weights["model.encoder.layers.0.fc1.bias"].values[0] = NaN));
  const scope = await openTiny(t, { model });
  for (const document of [OTTERS, GENERATED])
    await t.throwsAsync(scope.explain(document), { name: "SumscopeError" });
});

test("models with different tokenizers are refused, and so is a language model with no <mask>", async (t) => {
  const lm = copyOf(t, TINY.lm);
  editJson(join(lm, "tokenizer.json"), ({ model: { vocab } }) => ([vocab.a, vocab.b] = [vocab.b, vocab.a]));
  await refused(t, { lm }, /different tokenizers/);
  await refused(t, { lm: TINY.model }, /has no <mask>/);
});
