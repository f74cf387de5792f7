/** Picks the tensors that an architecture reads out of a checkpoint's, and checks each. */
import { statSync } from "node:fs";
import { SumscopeError } from "../base/errors.js";
import type { StoredTensor, Weight } from "../engine/addon.js";
import type { TensorSpec } from "../families/family.js";
import { ELEMENT_BYTES } from "./weights/bytes.js";

/** torch.compile puts `_orig_mod.` before whatever it wraps, and data-parallel training `module.` before all. */
export const unwrappedName = (name: string): string =>
  name.replace(/(?<=^|\.)_orig_mod\./g, "").replace(/^module\./, "");

/**
 * A whole model stores its body under "model.", and the body alone does not. A multimodal one has it under
 * "language_model.model." or, from transformers 4.52 on, "model.language_model.".
 */
export const plainName = (name: string): string =>
  unwrappedName(name).replace(/^(model\.)?(language_model\.(model\.)?)?/, "");

/** A tensor as the checkpoint stores it, under its plain name, and what the architecture reads of it. */
interface Selected {
  spec: TensorSpec;
  stored: Weight;
}

export interface Selection {
  selected: Selected[];
  /** A stored layer that the config leaves out, if there is one. */
  spareLayer?: string;
}

export function selectTensors(all: StoredTensor[], specs: TensorSpec[]): Selection {
  const byName = new Map(all.map((tensor) => [plainName(tensor.name), tensor]));
  const selected = specs.flatMap((spec) => {
    // An exported archive has each tensor as the architecture reads it.
    const { name, shape } = spec.within && !byName.has(spec.name) ? spec.within : spec;
    const tensor = [name, ...(spec.aliases ?? [])].map((alias) => byName.get(alias)).find(Boolean);
    if (tensor) return { spec, stored: checkedTensor({ ...tensor, name }, shape) };
    if (spec.optional) return [];
    const files = [...new Set(all.map(({ file }) => file))];
    throw new SumscopeError("INVALID_MODEL", `${files.join(", ")} lacks the tensor ${name}.`);
  });

  const anyLayer = (name: string): string => name.replace(/\.\d+\./, ".N.");
  const names = new Set(specs.map(({ name }) => name));
  const layers = new Set(specs.map(({ name }) => layerOf(name)));
  const kinds = new Set([...names].map(anyLayer));
  const spare = [...byName.keys()].find((name) => kinds.has(anyLayer(name)) && !layers.has(layerOf(name)));
  return { selected, spareLayer: spare && layerOf(spare) };
}

/** What the architecture reads of a stored tensor and of its adapter. Only offsets and strides change. */
export function weightOf({ spec: { name, shape, within }, stored }: Selected): Weight {
  if (stored.name !== within?.name) return stored;
  let { adapter } = stored;
  if (adapter && within.transposed)
    adapter = { ...adapter, down: transposed(adapter.up), up: transposed(adapter.down) };
  const rows = (tensor: StoredTensor): StoredTensor => ({
    ...tensor,
    offset: tensor.offset + (within.firstRow ?? 0) * tensor.strides[0] * ELEMENT_BYTES[tensor.dtype]!,
    shape: [shape[0], ...tensor.shape.slice(1)],
  });
  const part = rows(within.transposed ? transposed(stored) : stored);
  return { ...part, name, adapter: adapter && { ...adapter, up: rows(adapter.up) } };
}

export function transposed(tensor: StoredTensor): StoredTensor {
  return { ...tensor, shape: tensor.shape.toReversed(), strides: tensor.strides.toReversed() };
}

/** Such as `encoder.layers.3`. */
const layerOf = (name: string): string | undefined => /^.*?\.\d+(?=\.)/.exec(name)?.[0];

/** Throws unless the tensor has this shape, and lies in its file. */
export function checkedTensor(tensor: StoredTensor, expected: number[]): StoredTensor {
  const { name, file, shape, strides, dtype, offset } = tensor;
  function fail(cause: string): never {
    throw new SumscopeError("INVALID_MODEL", `${file} ${cause}.`);
  }
  if (String(shape) !== String(expected) || strides.length !== expected.length) {
    fail(`has ${name} of shape [${shape.join(", ")}], but config.json implies [${expected.join(", ")}]`);
  }
  const element = ELEMENT_BYTES[dtype] ?? fail(`has ${name} as ${dtype}, not in floating point`);
  const last = strides.reduce((sum, stride, axis) => sum + stride * (expected[axis] - 1), 0);
  if (offset + (last + 1) * element > statSync(file).size)
    fail(`is cut short, inside ${name}. Delete it and fetch it again`);
  return tensor;
}

/** How many numbers the tensors hold. Those that are tied count once. */
export function parametersOf(specs: TensorSpec[]): number {
  const isCopy = ({ aliases = [] }: TensorSpec, i: number): boolean =>
    specs.slice(0, i).some(({ name }) => aliases.includes(name));
  return specs
    .filter((tensor, i) => !tensor.aliases || !isCopy(tensor, i))
    .reduce((sum, { shape }) => sum + shape.reduce((size, extent) => size * extent), 0);
}
