import { existsSync } from "node:fs";
import { languageModelOf } from "../analysis/checkpoints.js";
import { type OpenOptions, resolveOptions } from "../analysis/options.js";
import {
  openTokenizer,
  type CheckpointMetadata,
  readCompanion,
  readMetadata,
} from "../checkpoints/checkpoint.js";
import { hubCache } from "../checkpoints/hub.js";
import { describeBf16, measureBf16Gain } from "../engine/bf16.js";
import { Engine } from "../engine/engine.js";
import { messageOf } from "../base/errors.js";
import { OPTIONS } from "../options/table.js";
import { addonFolder, toolsToBuild } from "../setup/build.js";
import { defaultDevice, gpuNames, hasGpu, requireRecentGpu } from "../setup/gpu.js";
import { libtorchFolder, PLATFORM } from "../setup/libtorch.js";
import { CMAKE, COMPILER, PIP, versionOf } from "../setup/tools.js";

export interface Diagnosis {
  subject: string;
  ok: boolean;
  /** What was found, or what is wrong and its remedy. */
  detail: string;
}

const USUAL_HEAD_WIDTH = 64;

/** Looks at everything that `open` needs. It downloads and builds nothing. */
export async function diagnose(options: OpenOptions = {}): Promise<Diagnosis[]> {
  const resolved = resolveOptions(options);
  const { model = OPTIONS.model.default, base, lm, other, tokenizer, dtype, threads } = resolved;
  const { name: device, passedOver } = resolved.device ? { name: resolved.device } : await defaultDevice();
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
  const needed = [...(existsSync(libtorch) ? [] : [PIP]), ...(await toolsToBuild(libtorch))];
  for (const tool of [PIP, COMPILER, CMAKE]) {
    await check(tool.name, async () => {
      const version = await versionOf(tool);
      if (version || !needed.includes(tool)) return version ?? "not found, and not needed";
      throw new Error(`not found. ${tool.remedy}`);
    });
  }
  if (passedOver) findings.push({ subject: "GPU", ok: false, detail: passedOver });
  if (device.startsWith("cuda")) {
    await check("GPU", async () => {
      if (!hasGpu())
        throw new Error("no NVIDIA GPU is visible to this process. To run without one, give --device cpu.");
      if (!process.env.LIBTORCH) await requireRecentGpu();
      return (await gpuNames()).join(", ") || "visible, but nvidia-smi does not name it";
    });
  }
  await check("libtorch", () => present(libtorch));
  await check("addon", () => present(addon));
  if (existsSync(addon) && existsSync(libtorch)) {
    let gain: number | undefined;
    await check("device", async () => {
      const engines = await Engine.startAll({ name: device, dtype, threads });
      try {
        await engines[0].packAttention(USUAL_HEAD_WIDTH);
        gain = await measureBf16Gain(engines[0]);
      } finally {
        await Promise.all(engines.map((engine) => engine.close()));
      }
      const [{ device: first, torchVersion, plainAttention }] = engines;
      const names = engines.map((engine) => engine.device.name).join(", ");
      const attention = plainAttention ? `; a check of attention failed (${plainAttention})` : "";
      return `${names} in ${first.dtype}, ${first.threads} threads, libtorch ${torchVersion}${attention}`;
    });
    if (gain) findings.push({ subject: "bf16", ok: true, detail: describeBf16(gain) });
  }

  // The summarizer names the default language model, so the list grows as it is read.
  const names = new Set([model, lm, other].filter((name) => name !== undefined));
  let summarizer: CheckpointMetadata | undefined;
  for (const name of names) {
    await check("model", async () => {
      const offline = { offline: true };
      const fallback = tokenizer === undefined ? undefined : await openTokenizer(tokenizer, offline);
      const outline = summarizer
        ? await readCompanion(name, summarizer, fallback, offline)
        : await readMetadata(name, fallback, offline, name === model ? base : undefined);
      const { identity } = await outline.withWeights();
      if (name === model) {
        summarizer = outline;
        names.add(languageModelOf(outline, { lm }));
      }
      return `${name} at ${identity.revision.slice(0, 12)}${existsSync(name) ? "" : `, in ${hubCache()}`}`;
    });
  }
  return findings;
}
