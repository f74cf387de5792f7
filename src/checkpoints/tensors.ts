/** Picks the tensors that an architecture reads out of a checkpoint's, and checks each. */
import { statSync } from "node:fs";
import type { StoredTensor, Weight } from "../engine/addon.js";
import { SumscopeError } from "../errors.js";
import type { Wanted } from "../families/family.js";
import { ELEMENT_BYTES } from "./weights/bytes.js";

/** A whole model stores its body under "model.", and the body alone does not. */
export const plainName = (name: string): string => name.replace(/^model\./, "");

export interface Selection {
  weights: Weight[];
  /** A stored layer that the config leaves out, if there is one. */
  spareLayer?: string;
}

export function selectTensors(stored: StoredTensor[], wanted: Wanted[]): Selection {
  const byName = new Map(stored.map((tensor) => [plainName(tensor.name), tensor]));
  const weights = wanted.flatMap(({ name, storedAs = name, shape, aliases = [], optional }) => {
    const tensor = [storedAs, ...aliases].map((alias) => byName.get(alias)).find(Boolean);
    if (tensor) return checked({ ...tensor, name }, shape);
    if (optional) return [];
    const files = [...new Set(stored.map(({ file }) => file))];
    throw new SumscopeError("INVALID_MODEL", `${files.join(", ")} lacks the tensor ${storedAs}.`);
  });

  const anyLayer = (name: string): string => name.replace(/\.\d+\./, ".N.");
  const names = new Set(wanted.map(({ name }) => name));
  const layers = new Set(wanted.map(({ name }) => layerOf(name)));
  const kinds = new Set([...names].map(anyLayer));
  const spare = [...byName.keys()].find((name) => kinds.has(anyLayer(name)) && !layers.has(layerOf(name)));
  return { weights, spareLayer: spare && layerOf(spare) };
}

/** Such as `encoder.layers.3`. */
const layerOf = (name: string): string | undefined => /^.*?\.\d+(?=\.)/.exec(name)?.[0];

/** Throws unless the tensor has this shape, and lies in its file. */
export function checked(tensor: StoredTensor, expected: number[]): StoredTensor {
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
export function parametersOf(wanted: Wanted[]): number {
  const isCopy = ({ aliases = [] }: Wanted, i: number): boolean =>
    wanted.slice(0, i).some(({ name }) => aliases.includes(name));
  return wanted
    .filter((tensor, i) => !tensor.aliases || !isCopy(tensor, i))
    .reduce((sum, { shape }) => sum + shape.reduce((size, extent) => size * extent), 0);
}
