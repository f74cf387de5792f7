import { open } from "node:fs/promises";

/** Up to `length` bytes of a file; fewer if it ends first. */
export async function readBytes(path: string, start: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.alloc(Math.max(0, Math.min(length, (await file.stat()).size - start)));
    await file.read(buffer, 0, buffer.length, start);
    return buffer;
  } finally {
    await file.close();
  }
}

export const ELEMENT_BYTES: Partial<Record<string, number>> = { fp64: 8, fp32: 4, fp16: 2, bf16: 2 };
