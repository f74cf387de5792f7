import { existsSync } from "node:fs";
import { MODEL_RULES, type ModelOptions, resolveOptions } from "../analysis/options.js";
import { messageOf } from "../base/errors.js";
import {
  openFallbackTokenizer,
  type CheckpointMetadata,
  readCompanion,
  readMetadata,
} from "../checkpoints/checkpoint.js";
import { hubCache } from "../checkpoints/hub.js";
import { readJudge } from "../checkpoints/judge.js";
import { describeBf16, measureBf16Gain } from "../engine/bf16.js";
import { Engine } from "../engine/engine.js";
import type { Limits } from "../engine/limits.js";
import { OPTIONS } from "../options/table.js";
import { omitRules, validateOptions } from "../options/validate.js";
import type { ModelIdentity } from "../record/record.js";
import { languageModelOf } from "../runtime/checkpoints.js";
import { LoadedDevice } from "../runtime/device.js";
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
const OFFLINE = { offline: true };

/** Looks at everything that `open` needs. It downloads and builds nothing. */
export async function diagnose(options: Omit<ModelOptions, "citeOnly"> = {}): Promise<Diagnosis[]> {
  const resolved = resolveOptions(validateOptions("diagnose", options, omitRules(MODEL_RULES, "citeOnly")));
  const { model = OPTIONS.model.default, base, lm, other, judge, tokenizer, dtype, threads } = resolved;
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
      let limits: Limits;
      try {
        ({ limits } = (await LoadedDevice.on(engines[0], resolved)).scheduler);
        await engines[0].packAttention(USUAL_HEAD_WIDTH);
        gain = await measureBf16Gain(engines[0]);
      } finally {
        await Promise.all(engines.map((engine) => engine.close()));
      }
      const [{ device: first, torchVersion, plainAttention }] = engines;
      const names = engines.map((engine) => engine.device.name).join(", ");
      const attention = plainAttention ? `; a check of attention failed (${plainAttention})` : "";
      return `${names} in ${first.dtype}, ${first.threads} threads, libtorch ${torchVersion}; ${describeLimits(limits)}${attention}`;
    });
    if (gain) findings.push({ subject: "bf16", ok: true, detail: describeBf16(gain) });
  }

  // The summarizer names the default language model, so the list grows as it is read.
  const names = new Set([model, lm, other].filter((name) => name !== undefined));
  let summarizer: CheckpointMetadata | undefined;
  for (const name of names) {
    await check("model", async () => {
      const fallback = await openFallbackTokenizer(tokenizer, OFFLINE);
      const metadata = summarizer
        ? await readCompanion(name, summarizer, fallback, OFFLINE)
        : await readMetadata(name, fallback, OFFLINE, name === model ? base : undefined);
      const { identity } = await metadata.withWeights();
      if (name === model) {
        summarizer = metadata;
        names.add(languageModelOf(metadata, { lm }));
      }
      return describeModel(name, identity);
    });
  }
  if (judge !== undefined) {
    await check("judge", async () => {
      const { identity } = await readJudge(judge, await openFallbackTokenizer(tokenizer, OFFLINE), OFFLINE);
      return describeModel(judge, identity);
    });
  }
  return findings;
}

function describeLimits({ memory, rows }: Limits): string {
  return `a pass takes up to ${Math.ceil(memory / 2 ** 20)} MB${rows ? ` and ${rows} rows` : ""}`;
}

function describeModel(name: string, { revision }: ModelIdentity): string {
  return `${name} at ${revision.slice(0, 12)}${existsSync(name) ? "" : `, in ${hubCache()}`}`;
}
