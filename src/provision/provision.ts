/** Preparing a machine, and reporting on it. */
import { existsSync } from "node:fs";
import { readCheckpoints, readSpareTokenizer, setupOf } from "../analysis/models.js";
import { type OpenOptions, resolveOptions } from "../analysis/options.js";
import { readCheckpoint } from "../checkpoints/checkpoint.js";
import { hubCache } from "../checkpoints/hub.js";
import { Engine } from "../engine/engine.js";
import { install } from "../engine/load.js";
import { messageOf } from "../errors.js";
import { addonFolder } from "../setup/build.js";
import { hasGpu, libtorchFolder, PLATFORM } from "../setup/libtorch.js";
import { CMAKE, COMPILER, PIP, versionOf } from "../setup/tools.js";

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
  const { libtorch, folder } = await install(
    cuda || (hasGpu() && resolved.device !== "cpu"),
    setupOf(resolved),
  );
  const { summarizer, lm, other } = await readCheckpoints(resolved, setupOf(resolved));
  return {
    libtorch,
    addon: folder,
    models: [summarizer, lm, other].flatMap((model) => model?.identity.name ?? []),
  };
}

export interface Diagnosis {
  subject: string;
  ok: boolean;
  /** What was found, or what is wrong and its remedy. */
  detail: string;
}

/** Looks at everything that `open` needs. It downloads and builds nothing. */
export async function diagnose(options: OpenOptions = {}): Promise<Diagnosis[]> {
  const { model, lm, other, tokenizer, device = hasGpu() ? "cuda" : "cpu", dtype } = resolveOptions(options);
  const findings: Diagnosis[] = [{ subject: "Node", ok: true, detail: `${process.version} on ${PLATFORM}` }];
  async function check(subject: string, look: () => string | Promise<string>): Promise<void> {
    try {
      findings.push({ subject, ok: true, detail: await look() });
    } catch (error) {
      findings.push({ subject, ok: false, detail: messageOf(error) });
    }
  }
  function present(path: string): string {
    if (existsSync(path)) return path;
    throw new Error(
      `${path} does not exist. Run \`sumscope setup\`${process.env.LIBTORCH ? ", with LIBTORCH right" : ""}.`,
    );
  }

  const libtorch = libtorchFolder(device !== "cpu" && hasGpu());
  const addon = await addonFolder(libtorch);
  for (const [tool, makes] of [
    [PIP, libtorch],
    [COMPILER, addon],
    [CMAKE, addon],
  ] as const) {
    await check(tool.name, async () => {
      const version = await versionOf(tool);
      if (version || existsSync(makes)) return version ?? "not found, and no longer needed";
      throw new Error(`not found. ${tool.remedy}`);
    });
  }
  await check("libtorch", () => present(libtorch));
  await check("addon", () => present(addon));
  if (existsSync(addon) && existsSync(libtorch)) {
    await check("device", async () => {
      const engine = await Engine.start({ name: device, dtype });
      await engine.close();
      return `${device} in ${engine.device.dtype}, ${engine.device.threads} threads, libtorch ${engine.torchVersion}`;
    });
  }
  for (const name of other ? [model, lm, other] : [model, lm]) {
    await check("model", async () => {
      const offline = { offline: true };
      const { identity } = await readCheckpoint(
        name,
        (await readSpareTokenizer(tokenizer, offline)).spare,
        offline,
      );
      return `${name} at ${identity.revision.slice(0, 12)}${existsSync(name) ? "" : `, in ${hubCache()}`}`;
    });
  }
  return findings;
}
