import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import nodeGypBuild from "node-gyp-build";
import { messageOf, SumscopeError } from "../base/errors.js";
import type { Installation } from "../setup/install.js";
import type { Addon } from "./addon.js";

// A process can hold only one libtorch, so the first addon loaded serves all later calls.
let loaded: Promise<{ addon: Addon; libtorch: string }> | undefined;

export function load(installation: Installation): Promise<{ addon: Addon; libtorch: string }> {
  return (loaded ??= loadAddon(installation).then(
    (addon) => ({ addon, libtorch: installation.libtorch }),
    (error: unknown) => {
      loaded = undefined;
      throw error;
    },
  ));
}

async function loadAddon({ libtorch, folder }: Installation): Promise<Addon> {
  try {
    // Linking libtorch takes a good part of a second. Once a worker has done it, this thread's load is instant.
    const link = 'require(require("node:worker_threads").workerData)';
    await once(new Worker(link, { eval: true, execArgv: [], workerData: nodeGypBuild.path(folder) }), "exit");
    const addon = nodeGypBuild(folder) as Addon;
    process.on("exit", () => addon.stopEngines());
    return addon;
  } catch (error) {
    const cause = messageOf(error).trim().split("\n")[0];
    const remedy = /GLIBC/.test(cause)
      ? "This libtorch needs a newer system; set LIBTORCH to a libtorch build that supports this system."
      : `Delete ${folder}${process.env.LIBTORCH ? "" : ` and ${join(libtorch, "..")}`}, then run \`sumscope setup\`.`;
    throw new SumscopeError("SETUP_FAILED", `The addon did not load: ${cause}\n${remedy}`, { cause: error });
  }
}
