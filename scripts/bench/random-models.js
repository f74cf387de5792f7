/** Models with random weights, for timing where the real ones are not to be had or would take too long. */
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
import { openTokenizer, readMetadata } from "#src/checkpoints/checkpoint.js";

/** A folder that is removed at exit. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * @param {string} folder
 * @param {{ width: number, heads: number, inner: number, layers: number }} size
 * @param {string} tokenizer the path of a tokenizer.json
 */
export async function writeRandomBart(folder, { width, heads, inner, layers }, tokenizer) {
  const stacks = ["encoder", "decoder"].map((stack) => ({
    [`${stack}_layers`]: layers,
    [`${stack}_attention_heads`]: heads,
    [`${stack}_ffn_dim`]: inner,
  }));
  // A random model never ends a summary, so the limit stands in for bart-large-cnn's typical length.
  const search = {
    num_beams: 4,
    min_length: 56,
    max_length: 66,
    no_repeat_ngram_size: 3,
    forced_bos_token_id: 0,
    forced_eos_token_id: 2,
    decoder_start_token_id: 2,
    eos_token_id: 2,
    pad_token_id: 1,
  };
  const config = Object.assign({ model_type: "bart", vocab_size: 50265, d_model: width }, ...stacks);
  mkdirSync(folder);
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  writeFileSync(join(folder, "generation_config.json"), JSON.stringify(search));
  copyFileSync(tokenizer, join(folder, "tokenizer.json"));
  return writeRandomWeights(folder, "shared.weight", width);
}

/**
 * SmolLM2-135M-Instruct's tokenizer and shape, but for its depth and its positions.
 * @param {string} folder
 * @param {{ layers: number, positions: number }} size
 */
export async function writeRandomChatModel(folder, { layers, positions }) {
  const { store } = await openTokenizer("HuggingFaceTB/SmolLM2-135M-Instruct", {});
  mkdirSync(folder);
  for (const name of ["config.json", "tokenizer.json", "tokenizer_config.json"])
    writeFileSync(join(folder, name), String(await store.text(name)));
  const config = JSON.parse(readFileSync(join(folder, "config.json"), "utf8"));
  Object.assign(config, { num_hidden_layers: layers, max_position_embeddings: positions });
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  return writeRandomWeights(folder, "embed_tokens.weight", config.hidden_size);
}

/** @type {(folder: string, embeddings: string, width: number) => Promise<string>} `embeddings` names the tied weights */
async function writeRandomWeights(folder, embeddings, width) {
  const { tensors } = await readMetadata(folder, undefined, {});
  const tied = tensors.filter(({ aliases }) => aliases?.length);
  const stored = [
    { ...tied[0], name: embeddings },
    ...tensors.filter((tensor) => !tied.includes(tensor) && !tensor.optional),
  ];
  const counts = stored.map(({ shape }) => shape.reduce((count, extent) => count * extent));

  let end = 0;
  const entries = stored.map(({ name, shape }, i) => [
    `model.${name}`,
    { dtype: "F32", shape, data_offsets: [end, (end += 4 * counts[i])] },
  ]);
  const json = JSON.stringify(Object.fromEntries(entries));
  const header = json.padEnd(Math.ceil(json.length / 8) * 8);
  const file = join(folder, "model.safetensors");
  writeFileSync(file, BigUint64Array.of(BigInt(header.length)));
  appendFileSync(file, header);
  for (const [i, { name }] of stored.entries()) {
    const centre = /norm.*weight/.test(name) ? 1 : 0;
    const values = new Float32Array(counts[i]).map(() => centre + (2 * Math.random() - 1) / Math.sqrt(width));
    appendFileSync(file, new Uint8Array(values.buffer));
  }
  return folder;
}
