import { readFile } from "node:fs/promises";
import { Engine } from "./engine.js";

/** How x86 and Arm name their bf16 instructions. Without them, bf16 is only converted, and is slower than fp32. */
const UNITS = /\b(avx512_bf16|amx_bf16|bf16)\b/;

/** How many times as fast this CPU multiplies matrices in bf16 as in fp32. Undefined where that is no choice. */
export async function measureBf16Gain(full: Engine): Promise<number | undefined> {
  const features = await readFile("/proc/cpuinfo", "utf8").catch(() => "");
  if (!full.isCpu || full.device.dtype.endsWith("16") || !UNITS.test(features)) return undefined;
  const half = await Engine.start({ ...full.device, dtype: "bf16" });
  try {
    const least = [Infinity, Infinity];
    // In turns, so that both meet the same load.
    for (let attempt = 0; attempt < 4; attempt++) {
      for (const [i, engine] of [full, half].entries()) {
        const { seconds } = await engine.submit("multiply", { size: 1024, times: 2 }).result;
        least[i] = Math.min(least[i], seconds);
      }
    }
    return least[0] / least[1];
  } finally {
    await half.close();
  }
}

/** docs/performance.md has the check. */
export function describeBf16(gain: number): string {
  const cost = "It rounds more coarsely, and in one check changed 2 of 6 summaries";
  return `--dtype bf16 multiplies matrices ${gain.toFixed(1)} times as fast here, and halves the weights. ${cost}`;
}
