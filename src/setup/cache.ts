import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { toSumscopeError } from "../base/errors.js";
import { withLock } from "../files/lock.js";

/** How far a step of set-up has come. A total of 0 means that it is not known. */
export type SetupProgress = (stage: string, done: number, total: number) => void;

export interface Setup {
  report?: SetupProgress;
  signal?: AbortSignal;
  /** Use only what is cached. */
  offline?: boolean;
}

export function userCache(): string {
  return process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
}

export function cacheFolder(): string {
  return resolve(process.env.SUMSCOPE_CACHE || join(userCache(), "sumscope"));
}

/** Makes a folder once, however many processes ask together. It appears whole or not at all. */
export async function makeOnce(
  folder: string,
  fill: (draft: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<string> {
  async function make(): Promise<void> {
    if (existsSync(folder)) return;
    const draft = `${folder}.draft`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft);
    await fill(draft);
    await rename(draft, folder);
  }
  if (existsSync(folder)) return folder;
  await withLock(`${folder}.lock`, make, signal).catch((error: unknown) => {
    throw toSumscopeError(
      error,
      "SETUP_FAILED",
      `Cannot write ${folder} (SUMSCOPE_CACHE names another place)`,
    );
  });
  return folder;
}
