import { createHash } from "node:crypto";

/** Uniform numbers in [0, 1) that depend on the key alone, so no order of work can change them. */
export function seededUniforms(count: number, ...key: (string | number)[]): number[] {
  const bytes = createHash("shake128", { outputLength: 4 * count })
    .update(JSON.stringify(key))
    .digest();
  return Array.from({ length: count }, (_, i) => bytes.readUInt32LE(4 * i) / 2 ** 32);
}
