import { distinct, needsOf, readCheckpoints, setupOf } from "../analysis/checkpoints.js";
import { type OpenOptions, resolveOptions } from "../analysis/options.js";
import { defaultDevice, hasGpu } from "../setup/gpu.js";
import { install } from "../setup/install.js";

export interface SetupOptions extends OpenOptions {
  /** Fetch the CUDA libraries even if this machine has no GPU, as on a cluster's login node. */
  cuda?: boolean;
}

/** Fetches libtorch and the models and builds the addon, so that `open` needs no network. Skips what is done. */
export async function setup({ cuda = false, ...options }: SetupOptions = {}): Promise<{
  libtorch: string;
  addon: string;
  models: string[];
}> {
  const resolved = resolveOptions(options);
  const onGpu = resolved.device
    ? resolved.device !== "cpu" && hasGpu()
    : (await defaultDevice()).name !== "cpu";
  const { libtorch, folder } = await install(cuda || onGpu, setupOf(resolved));
  // The models may be meant for another machine, so this one's memory is no reason to refuse them.
  const checkpoints = await readCheckpoints(
    { ...resolved, device: undefined },
    needsOf(resolved),
    setupOf(resolved),
  );
  return {
    libtorch,
    addon: folder,
    models: [...distinct(checkpoints), checkpoints.judge ?? []].flat().map(({ identity }) => identity.name),
  };
}
