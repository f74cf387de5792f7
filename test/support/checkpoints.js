/** Altered copies of the tiny checkpoints. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.js";
import { TINY } from "./tiny.js";

export function copyOf(t, folder = TINY.model) {
  const copy = join(scratch(t), "model");
  mkdirSync(copy);
  // The files of a hub snapshot are links into the cache, and a copied link would let a test write there.
  for (const name of readdirSync(folder)) copyFileSync(join(folder, name), join(copy, name));
  return copy;
}

export function editJson(path, edit) {
  const value = JSON.parse(readFileSync(path, "utf8"));
  edit(value);
  writeFileSync(path, JSON.stringify(value));
}

/** { name: { shape, values } }, of a file that is all in fp32. */
export function readWeights(path) {
  const bytes = readFileSync(path);
  const start = 8 + Number(bytes.readBigUInt64LE());
  const entries = Object.entries(JSON.parse(bytes.toString("utf8", 8, start))).filter(
    ([, entry]) => entry.shape,
  );
  const valuesAt = ([from, to]) =>
    new Float32Array(new Uint8Array(bytes.subarray(start + from, start + to)).buffer);
  return Object.fromEntries(
    entries.map(([name, entry]) => [name, { shape: entry.shape, values: valuesAt(entry.data_offsets) }]),
  );
}

/** The start of a safetensors file for tensors of these shapes in fp32, and the length of the whole. */
export function headerOf(tensors) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { shape }]) => [
    name,
    { dtype: "F32", shape, data_offsets: [end, (end += shape.reduce((size, extent) => size * extent, 4))] },
  ]);
  const text = JSON.stringify(Object.fromEntries(entries));
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 8) * 8));
  const header = Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer), json]);
  return { header, length: header.length + end };
}

export function writeWeights(path, weights, flag = "w") {
  const bytes = Object.values(weights).map(({ values }) => Buffer.from(values.buffer));
  writeFileSync(path, Buffer.concat([headerOf(weights).header, ...bytes]), { flag });
}

/** A copy of a model with these keys of one of its files changed. */
export function withSettings(t, file, changes, from = TINY.model) {
  const model = copyOf(t, from);
  editJson(join(model, file), (settings) => Object.assign(settings, changes));
  return model;
}

/** A copy of a model whose weights `edit` has changed. */
export function withWeights(t, edit, from = TINY.model, file = "model.safetensors") {
  const folder = copyOf(t, from);
  const weights = readWeights(join(folder, file));
  edit(weights);
  writeWeights(join(folder, file), weights);
  return folder;
}
