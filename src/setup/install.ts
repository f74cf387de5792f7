import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensureAddon, toolsToBuild } from "./build.js";
import type { Setup } from "./cache.js";
import { ensureLibtorch, libtorchFolder, missingWheels } from "./libtorch.js";
import { PIP, requireTools } from "./tools.js";

export interface Installation {
  libtorch: string;
  folder: string;
}

/** Throws if this machine lacks what `install` needs. It is quick, so it goes before any download. */
export async function requireInstallable(cuda: boolean): Promise<void> {
  const toFetch = (await missingWheels(cuda)).length > 0 ? [PIP] : [];
  await requireTools([...toFetch, ...(await toolsToBuild(libtorchFolder(cuda)))]);
}

/** Fetches and builds whatever is missing. With everything in place it touches no network. */
export async function install(cuda: boolean, setup: Setup): Promise<Installation> {
  await requireInstallable(cuda);
  const libtorch = await ensureLibtorch(cuda, setup);
  return { libtorch, folder: await ensureAddon(libtorch, setup) };
}

/** Where libtorch's CUDA half is, if this copy has one. */
export function cudaLibraryOf(libtorch: string): string | undefined {
  return [join(libtorch, "lib/libtorch_cuda.so")].find(existsSync);
}
