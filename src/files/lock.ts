import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { tryLock as lockDescriptor } from "fs-native-extensions";
import { aborted } from "../base/errors.js";

export type Unlock = () => Promise<void>;

/** Takes the lock if it is free. The kernel holds it, so it is free again the moment its holder dies. */
export async function tryLock(path: string): Promise<Unlock | undefined> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, "a");
  if (lockDescriptor(file.fd)) return () => file.close();
  await file.close();
  return undefined;
}

/** Waits for the lock, then does the work under it. */
export async function withLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let unlock: Unlock | undefined;
  while (!(unlock = await tryLock(path))) {
    if (signal?.aborted) throw aborted(signal);
    await setTimeout(200);
  }
  try {
    return await work();
  } finally {
    await unlock();
  }
}
