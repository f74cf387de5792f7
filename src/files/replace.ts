import { randomUUID } from "node:crypto";
import { chmod, chown, mkdir, readlink, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { toSumscopeError } from "../base/errors.js";

/**
 * Has `write` fill a draft, then moves it into place: a reader or a crash finds either the old file or the new.
 * As if it were written in place, a link leads to the new file, which has the old one's mode and owner.
 */
export async function replaceFile<T>(
  path: string,
  write: (draft: string) => Promise<T>,
  draft?: string,
): Promise<T> {
  const old = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  // A device or a pipe is written to, and never replaced.
  if (old && !old.isFile() && !old.isDirectory()) return write(path);
  const target = await linkTarget(path);
  // A link may lead to another file system, which a rename cannot reach.
  if (draft === undefined || target !== path) draft = `${target}.${randomUUID()}.draft`;
  try {
    if (old) await writeFile(draft, "", { mode: 0o600 });
    const result = await write(draft);
    if (old) {
      // Only root may give a file away, but a member of its group may keep that.
      await chown(draft, process.geteuid?.() === 0 ? old.uid : -1, old.gid).catch(() => {});
      await chmod(draft, old.mode);
    }
    await rename(draft, target);
    return result;
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}

/** Where links lead, even if nothing is there yet. */
async function linkTarget(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : linkTarget(resolve(await realpath(dirname(path)), link));
}

/** An earlier file of that name stays whole until the new one is. */
export async function saveText(path: string, text: string | AsyncIterable<string>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await replaceFile(path, (draft) => writeFile(draft, text));
  } catch (error) {
    throw toSumscopeError(error, "WRITE_FAILED", `Cannot write ${path}`);
  }
}
