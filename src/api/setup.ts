import {
  MODEL_RULES,
  type OpenOptions,
  OPEN_RULES,
  PROGRESS_RULES,
  resolveOptions,
} from "../analysis/options.js";
import { distinct } from "../analysis/roles.js";
import type { OptionsIn } from "../options/settings.js";
import { omitRules, type OptionRules, validateOptions } from "../options/validate.js";
import { flag } from "../options/values.js";
import { CheckpointReader, modelGroupsFor, setupOf } from "../runtime/checkpoints.js";
import { defaultDevice, hasGpu } from "../setup/gpu.js";
import { install } from "../setup/install.js";

export interface SetupOptions
  extends OptionsIn<"Models">, Pick<OpenOptions, "cite" | "device" | "dtype" | "signal" | "onProgress"> {
  /** Fetch the CUDA libraries even if this machine has no GPU, as on a cluster's login node. */
  cuda?: boolean;
}

const SETUP_RULES: OptionRules<SetupOptions> = {
  ...omitRules(MODEL_RULES, "threads", "batchSize", "memory"),
  ...PROGRESS_RULES,
  cite: OPEN_RULES.cite,
  cuda: flag.given,
};

/** Fetches libtorch and the models and builds the addon, so that `open` needs no network. It skips what is done. */
export async function setup(
  options: SetupOptions = {},
): Promise<{ libtorch: string; addon: string; models: string[] }> {
  const { cuda = false, ...own } = validateOptions("setup", options, SETUP_RULES);
  const resolved = resolveOptions({ cite: own.judge !== undefined, ...own });
  const onGpu = resolved.device
    ? resolved.device !== "cpu" && hasGpu()
    : (await defaultDevice()).name !== "cpu";
  const { libtorch, folder } = await install(cuda || onGpu, setupOf(resolved));
  // The models may be meant for another machine, so this machine's memory is no reason to refuse them.
  const reader = new CheckpointReader({ ...resolved, device: undefined });
  const checkpoints = await reader.read(modelGroupsFor(resolved), setupOf(resolved));
  return {
    libtorch,
    addon: folder,
    models: [...distinct(checkpoints), checkpoints.judge ?? []].flat().map(({ identity }) => identity.name),
  };
}
