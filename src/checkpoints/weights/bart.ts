/** Which tensors a BART needs, and by which names checkpoints store them. */
import { stat } from "node:fs/promises";
import type { Shape, StoredTensor } from "../../engine/addon.js";
import { SumscopeError } from "../../errors.js";
import { ELEMENT_BYTES } from "./bytes.js";

/** A tied embedding is stored once, under any of these. */
const EMBEDDING_NAMES = ["shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"];

/** Every required tensor's name and shape. */
export function* requiredTensors(shape: Shape): Generator<[name: string, shape: number[]]> {
  const { width } = shape;
  function* affine(name: string, ...size: number[]): Generator<[string, number[]]> {
    yield [`${name}.weight`, size];
    yield [`${name}.bias`, [size[0]]];
  }

  yield ["shared.weight", [shape.vocabulary, width]];
  for (const stack of ["encoder", "decoder"] as const) {
    yield [`${stack}.embed_positions.weight`, [shape.positions + 2, width]];
    yield* affine(`${stack}.layernorm_embedding`, width);
    for (let index = 0; index < shape[stack].layers; index++) {
      const layer = `${stack}.layers.${index}`;
      for (const attention of stack === "encoder" ? ["self_attn"] : ["self_attn", "encoder_attn"]) {
        for (const part of ["q", "k", "v", "out"])
          yield* affine(`${layer}.${attention}.${part}_proj`, width, width);
        yield* affine(`${layer}.${attention}_layer_norm`, width);
      }
      yield* affine(`${layer}.fc1`, shape[stack].inner, width);
      yield* affine(`${layer}.fc2`, width, shape[stack].inner);
      yield* affine(`${layer}.final_layer_norm`, width);
    }
  }
}

/** Picks the model's tensors out of a checkpoint's, under the engine's names, and checks each. */
export async function selectTensors(
  stored: StoredTensor[],
  shape: Shape,
  tied: boolean,
): Promise<StoredTensor[]> {
  const byName = new Map(stored.map((tensor) => [tensor.name.replace(/^model\./, ""), tensor]));
  const files = [...new Set(stored.map(({ file }) => file))];
  const sizes = await Promise.all(files.map(async (file) => (await stat(file)).size));

  function select([name, expected]: [string, number[]]): StoredTensor {
    const aliases =
      name === "shared.weight" ? [...EMBEDDING_NAMES, ...(tied ? ["lm_head.weight"] : [])] : [name];
    const tensor = aliases.map((alias) => byName.get(alias)).find(Boolean);
    const fail = (cause: string): never => {
      throw new SumscopeError("INVALID_MODEL", `${tensor?.file ?? files.join(", ")} ${cause}.`);
    };
    if (!tensor) return fail(`lacks the tensor ${name}`);
    if (String(tensor.shape) !== String(expected) || tensor.strides.length !== expected.length) {
      fail(
        `has ${name} of shape [${tensor.shape.join(", ")}], but config.json implies [${expected.join(", ")}]`,
      );
    }
    const element =
      ELEMENT_BYTES[tensor.dtype] ?? fail(`has ${name} as ${tensor.dtype}, not in floating point`);
    const last = tensor.strides.reduce((sum, stride, axis) => sum + stride * (expected[axis] - 1), 0);
    if (tensor.offset + (last + 1) * element > sizes[files.indexOf(tensor.file)]) {
      fail(`is cut short, inside ${name}. Delete it and fetch it again`);
    }
    return { ...tensor, name };
  }

  const tensors = Array.from(requiredTensors(shape), select);
  if (!tied) tensors.push(select(["lm_head.weight", [shape.vocabulary, shape.width]]));
  if (byName.has("final_logits_bias")) tensors.push(select(["final_logits_bias", [1, shape.vocabulary]]));
  return tensors;
}
