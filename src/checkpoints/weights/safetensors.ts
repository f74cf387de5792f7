import { z } from "zod";
import type { StoredTensor } from "../../engine/addon.js";
import { ELEMENT_BYTES, readBytes } from "./bytes.js";

const STORED_DTYPES: Partial<Record<string, string>> = {
  F64: "fp64",
  F32: "fp32",
  F16: "fp16",
  BF16: "bf16",
};
const MAX_HEADER_BYTES = 2 ** 24;

const count = z.int().nonnegative();
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});

/** The format is the header's length, the header as JSON, then each tensor's bytes. */
export async function readSafetensors(file: string): Promise<StoredTensor[]> {
  const opening = await readBytes(file, 0, 8);
  const length = opening.length === 8 ? Number(opening.readBigUInt64LE()) : Infinity;
  if (length > MAX_HEADER_BYTES) throw new Error("it is not a safetensors file");
  const header = await readBytes(file, 8, length);
  if (header.length < length) throw new Error("it is cut short, inside its header");

  const entries = Object.entries(JSON.parse(header.toString()) as object);
  return entries
    .filter(([name]) => name !== "__metadata__")
    .map(([name, entry]) => {
      const { data } = entrySchema.safeParse(entry);
      if (!data) throw new Error(`its header is damaged at ${name}`);
      const {
        shape,
        data_offsets: [start, end],
      } = data;
      const dtype = STORED_DTYPES[data.dtype] ?? data.dtype;
      const sizeFrom = (axis: number): number => shape.slice(axis).reduce((size, extent) => size * extent, 1);
      const element = ELEMENT_BYTES[dtype];
      if (element && sizeFrom(0) * element !== end - start)
        throw new Error(`the size of ${name} belies its shape`);
      return {
        name,
        file,
        dtype,
        offset: 8 + length + start,
        shape,
        strides: shape.map((_, i) => sizeFrom(i + 1)),
      };
    });
}
