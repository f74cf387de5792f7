// Checkpoints as fine-tuning leaves them: what transformers would do with one, we do, or say that we do not.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { readMetadata } from "../../dist/checkpoints/checkpoint.js";
import { open } from "../../dist/index.js";
import { near } from "../support/agreement.js";
import {
  copyOf,
  editJson,
  readWeights,
  withSettings,
  withWeights,
  writeWeights,
} from "../support/checkpoints.js";
import { openTiny } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture, OTTERS, TINY, VOCABULARY } from "../support/tiny.js";

const EMBEDDING = "model.decoder.embed_tokens.weight";
const GENERATED = { ...OTTERS, summary: undefined };
const idsOf = (tokens) => tokens.map(({ id }) => id);
const writeJson = (folder, name, value) => writeFileSync(join(folder, name), JSON.stringify(value));

/** The record, with the warnings that came with it. */
async function explain(t, options, document = GENERATED) {
  const warnings = [];
  const onWarning = ({ code, message }) => warnings.push(`${code} ${message}`);
  return {
    ...(await (await openTiny(t, options)).explain(document, { onWarning })),
    warnings: warnings.join("\n"),
  };
}

async function sameAs(t, model, other = TINY.model) {
  for (const document of [GENERATED, OTTERS]) {
    const [found, expected] = [
      await explain(t, { model }, document),
      await explain(t, { model: other }, document),
    ];
    near(t, found.decisions, expected.decisions, 1e-4);
  }
}

test("an <s> that the model writes unforced is part of the opening", async (t) => {
  await sameAs(t, withSettings(t, "generation_config.json", { forced_bos_token_id: null }));
});

test("the old flag in config.json forces <s>", async (t) => {
  const { forced_bos_token_id, ...search } = JSON.parse(
    readFileSync(join(TINY.model, "generation_config.json")),
  );
  const model = withSettings(t, "config.json", { ...search, force_bos_token_to_be_generated: true });
  rmSync(join(model, "generation_config.json"));
  t.is((await openTiny(t, { model })).runtime.checkpoints.summarizer.search.forcedFirst, forced_bos_token_id);
  await sameAs(t, model);
});

for (const file of ["tokenizer.json", "tokenizer_config.json", "added_tokens.json"]) {
  test(`a token added in ${file} is read whole, though the language model lacks it`, async (t) => {
    const [id, content] = [VOCABULARY + 1, "#Guest#"];
    const model = withWeights(t, (weights) => {
      const { values } = weights[EMBEDDING];
      weights[EMBEDDING] = {
        shape: [id + 1, 32],
        values: Float32Array.of(...values, ...values.subarray(320, 384)),
      };
    });
    editJson(join(model, "config.json"), (config) => (config.vocab_size = id + 1));
    const token = { content, special: false };
    if (file === "tokenizer.json")
      editJson(join(model, file), ({ added_tokens }) => added_tokens.push({ id, ...token }));
    else
      writeJson(
        model,
        file,
        file === "added_tokens.json" ? { [content]: id } : { added_tokens_decoder: { [id]: token } },
      );

    const { source, decisions, warnings } = await explain(
      t,
      { model },
      { text: "#Guest#: Hello </s>", summary: "#Guest# came" },
    );
    t.deepEqual([source.tokens[0], decisions[0].id], [{ id, start: 0, end: 7 }, id]);
    t.false(idsOf(source.tokens).includes(2));
    t.regex(warnings, /UNSHARED_TOKEN .*#Guest#/);
  });
}

test("add_prefix_space is followed", async (t) => {
  const model = copyOf(t);
  writeJson(model, "tokenizer_config.json", { add_prefix_space: true });
  const { vocab } = JSON.parse(readFileSync(join(model, "tokenizer.json"))).model;
  t.deepEqual((await explain(t, { model }, { text: "The end." })).source.tokens[0], {
    id: vocab.ĠThe,
    start: 0,
    end: 3,
  });
});

test("a tokenizer that is only a SentencePiece file gets the remedy", async (t) => {
  const model = copyOf(t, fixture("families/t5"));
  rmSync(join(model, "tokenizer.json"));
  writeFileSync(join(model, "spiece.model"), "");
  await t.throwsAsync(open({ model }), {
    code: "INVALID_MODEL",
    message: /only as spiece.model.*save_pretrained/,
  });
});

/** Writes an adapter of rank 1 for one matrix, as PEFT does, and gives a model in which it is merged by hand. */
function adapt(t, folder, settings = {}) {
  const module = "model.decoder.layers.1.encoder_attn.v_proj";
  const [down, up] = [Math.sin, Math.cos].map((wave) =>
    Float32Array.from({ length: 32 }, (_, i) => wave(i) / 4),
  );
  writeJson(folder, "adapter_config.json", {
    peft_type: "LORA",
    r: 1,
    lora_alpha: 3,
    base_model_name_or_path: TINY.model,
    ...settings,
  });
  writeWeights(join(folder, "adapter_model.safetensors"), {
    [`base_model.model.${module}.lora_A.weight`]: { shape: [1, 32], values: down },
    [`base_model.model.${module}.lora_B.weight`]: { shape: [32, 1], values: up },
  });
  return withWeights(t, (weights) => {
    const { values } = weights[`${module}.weight`];
    values.forEach((value, i) => (values[i] = value + 3 * up[i >> 5] * down[i % 32]));
  });
}

test("a LoRA adapter is merged, beside its base or alone", async (t) => {
  const alone = join(scratch(t), "adapter");
  mkdirSync(alone);
  for (const folder of [copyOf(t), alone]) await sameAs(t, folder, adapt(t, folder));
  const [adapted, base] = [await explain(t, { model: alone }, OTTERS), await explain(t, {}, OTTERS)];
  t.true(Math.abs(adapted.decisions[1].logProbability.full - base.decisions[1].logProbability.full) > 0.01);
});

test("other adapters are refused by name", async (t) => {
  for (const [settings, message] of [
    [{ peft_type: "IA3" }, /IA3/],
    [{ use_dora: true }, /use_dora/],
  ]) {
    const model = copyOf(t);
    adapt(t, model, settings);
    await t.throwsAsync(open({ ...TINY, model }), { code: "INVALID_MODEL", message });
  }
});

test("each stack reads its own embedding, and a stored output layer is used though the config says tied", async (t) => {
  const { shape, values } = readWeights(join(TINY.model, "model.safetensors"))[EMBEDDING];
  const zeros = { shape, values: values.map(() => 0) };
  /** What an untied model makes of a one-word source, when the embeddings of these stacks are zero. */
  async function blind(stacks, word) {
    const model = withWeights(t, (weights) => {
      weights["lm_head.weight"] = weights["model.encoder.embed_tokens.weight"] = { shape, values };
      for (const stack of stacks) weights[`model.${stack}.embed_tokens.weight`] = zeros;
    });
    editJson(join(model, "config.json"), (config) => (config.tie_word_embeddings = false));
    const { decisions } = await explain(t, { model }, { ...OTTERS, sentences: [word] });
    return decisions.map(({ logProbability }) => logProbability.full);
  }
  const unread = await blind(["encoder"], "a");
  near(t, await blind(["encoder"], "b"), unread, 1e-5);
  t.notDeepEqual(await blind(["encoder", "decoder"], "a"), unread);
  t.notDeepEqual(await blind(["decoder"], "a"), await blind(["decoder"], "b"));

  const flat = withWeights(t, (weights) => (weights["lm_head.weight"] = zeros));
  near(
    t,
    (await explain(t, { model: flat }, OTTERS)).decisions[0].logProbability.full,
    -Math.log(VOCABULARY),
    1e-4,
  );
});

for (const [name, value] of Object.entries({
  encoder_repetition_penalty: 1.5,
  guidance_scale: 2,
  penalty_alpha: 0.6,
  num_beam_groups: 2,
})) {
  test(`${name} is refused by name, unless the summary is supplied`, async (t) => {
    const scope = await openTiny(t, { model: withSettings(t, "generation_config.json", { [name]: value }) });
    await t.throwsAsync(scope.explain(GENERATED), { code: "INVALID_MODEL", message: new RegExp(name) });
    await t.notThrowsAsync(scope.explain(OTTERS));
  });
}

test("do_sample is named once", async (t) => {
  const scope = await openTiny(t, { model: withSettings(t, "generation_config.json", { do_sample: true }) });
  const codes = [];
  for (let i = 0; i < 2; i++) await scope.explain(GENERATED, { onWarning: ({ code }) => codes.push(code) });
  t.is(codes.filter((code) => code === "NO_SAMPLING").length, 1);
});

test("layers that the config leaves out get a warning", async (t) => {
  const { warnings } = await explain(
    t,
    { model: withSettings(t, "config.json", { decoder_layers: 1 }) },
    OTTERS,
  );
  t.regex(warnings, /UNUSED_LAYERS .*decoder.layers.1/);
});

test("either of two end tokens ends a summary", async (t) => {
  const greedy = { beams: 1, minLength: 0 };
  const ids = idsOf((await explain(t, greedy)).decisions);
  const model = withSettings(t, "generation_config.json", { eos_token_id: [2, ids[4]] });
  t.deepEqual(idsOf((await explain(t, { ...greedy, model })).decisions), ids.slice(0, ids.indexOf(ids[4])));
});

const [QWEN, GEMMA] = [fixture("families/qwen2"), fixture("families/gemma-3")];

test("what a config asks for and we lack is refused by name", async (t) => {
  for (const [changes, message] of [
    [{ rope_scaling: { rope_type: "proportional" } }, /proportional/],
    [{ rope_parameters: { partial_rotary_factor: 0.5 } }, /partial_rotary_factor/],
    [{ hidden_act: "relu2" }, /hidden_act/],
    [{ quantization_config: { bits: 4 } }, /quantized/],
  ]) {
    await t.throwsAsync(open({ model: withSettings(t, "config.json", changes, QWEN) }), {
      code: "INVALID_MODEL",
      message,
    });
  }
  for (const setting of [
    "attn_logit_softcapping",
    "final_logit_softcapping",
    "use_bidirectional_attention",
  ]) {
    const model = withSettings(t, "config.json", { [setting]: setting.startsWith("use") || 30 }, GEMMA);
    await t.throwsAsync(open({ model }), { code: "INVALID_MODEL", message: new RegExp(setting) });
  }
  for (const model of ["t5", "mt5", "gemma-3", "gemma-3-multimodal"].map((name) =>
    fixture(`families/${name}`),
  ))
    await t.throwsAsync(open({ model, lm: model, dtype: "fp16" }), { message: /overflows in fp16.*bf16/ });

  const model = fixture("families/phi-4-mini");
  const scope = await openTiny(t, { model, lm: model });
  const long = { text: "It rained. ".repeat(40), summary: "The" };
  await t.throwsAsync(scope.explain(long), {
    code: "INVALID_DOCUMENT",
    message: /long_factor.*--max-source-tokens 159/,
  });
  await t.notThrowsAsync(scope.explain(long, { maxSourceTokens: 159 }));
});

test("a config may leave out its defaults, or be in an older or a newer form", async (t) => {
  const scaling = { short_factor: [1, 1.5, 2.5], long_factor: [2, 4, 8] };
  const ropes = {
    full_attention: { rope_type: "default", rope_theta: 1e6 },
    sliding_attention: { rope_type: "default", rope_theta: 100 },
  };
  const absent = (...names) => Object.fromEntries(names.map((name) => [name, undefined]));
  for (const [name, changes] of [
    ["gemma-3", absent("layer_types", "rope_theta", "rms_norm_eps", "hidden_activation", "bos_token_id")],
    ["gemma-3", { ...absent("rope_theta", "rope_local_base_freq"), rope_parameters: ropes }],
    ["phi-4-mini", { ...absent("rms_norm_eps"), rope_scaling: { type: "su", ...scaling } }],
    [
      "phi-4-mini",
      {
        ...absent("partial_rotary_factor", "rope_scaling"),
        rope_parameters: { rope_type: "longrope", partial_rotary_factor: 0.75, ...scaling },
      },
    ],
    ["mt5", absent("feed_forward_proj", "dense_act_fn", "tie_word_embeddings")],
  ]) {
    const folder = fixture(`families/${name}`);
    const [found, expected] = await Promise.all(
      [withSettings(t, "config.json", changes, folder), folder].map((model) =>
        readMetadata(model, undefined, {}),
      ),
    );
    for (const field of ["architecture", "shape", "tensors"])
      t.deepEqual(found[field], expected[field], name);
  }
});

test("weights that cannot fit are refused before they are looked for", async (t) => {
  const model = withSettings(t, "config.json", { hidden_size: 2 ** 20, intermediate_size: 2 ** 22 }, QWEN);
  rmSync(join(model, "model.safetensors"));
  await t.throwsAsync(open({ model, device: "cpu" }), {
    code: "OUT_OF_MEMORY",
    message: /GB in fp32.*--dtype/,
  });
});

test("a base model takes the prompt as it is, and a chat model takes it in its template", async (t) => {
  const base = copyOf(t, QWEN);
  rmSync(join(base, "chat_template.jinja"));
  const prompt = "Shorten:\n{text}\nIn short:";
  const spelled = `<|im_start|>user\n${prompt}<|im_end|>\n<|im_start|>assistant\n`;
  const chat = await explain(t, { model: QWEN, lm: QWEN, prompt });
  const plain = await explain(t, { model: base, lm: base, prompt: spelled });
  near(t, plain.decisions, chat.decisions, 1e-5);
  t.like(
    [chat.settings, plain.settings],
    [
      { prompt, chat: true },
      { prompt: spelled, chat: undefined },
    ],
  );
});
