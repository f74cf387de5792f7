import { randomUUID } from "node:crypto";
import { rename, rm } from "node:fs/promises";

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
