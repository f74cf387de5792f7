import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { coded } from "../base/errors.js";

/** Has `write` fill a draft, then moves it into place: a reader or a crash finds either the old file or the new. */
export async function replaceFile<T>(
  path: string,
  write: (draft: string) => Promise<T>,
  draft = `${path}.${randomUUID()}.draft`,
): Promise<T> {
  try {
    const result = await write(draft);
    await rename(draft, path);
    return result;
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}

/** An earlier file of that name stays whole until the new one is. */
export async function saveText(path: string, text: string | AsyncIterable<string>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await replaceFile(path, (draft) => writeFile(draft, text));
  } catch (error) {
    throw coded(error, "WRITE_FAILED", `Cannot write ${path}`);
  }
}
