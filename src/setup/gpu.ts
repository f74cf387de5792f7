/** What can be known of the machine's GPUs without libtorch. */
import { existsSync } from "node:fs";
import { SumscopeError } from "../base/errors.js";
import { runProgram } from "./tools.js";

/** What the CUDA 13 build that set-up fetches needs. */
const OLDEST = { driver: 580, capability: 7.5 };

/** Whether this process may use an NVIDIA GPU. It says nothing of whether the driver works. */
export function hasGpu(): boolean {
  const hidden = ["", "-1", "NoDevFiles"].includes(process.env.CUDA_VISIBLE_DEVICES ?? "all");
  return !hidden && ["/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so"].some(existsSync);
}

const OLDER_CUDA =
  "Install PyTorch's CUDA 12.6 build (cu126) with pip, and set LIBTORCH to its site-packages/torch.";

/** The device of those who name none. If that is the CPU although there is a GPU, `passedOver` says why. */
export async function defaultDevice(hasDriver = hasGpu()): Promise<{ name: string; passedOver?: string }> {
  if (!hasDriver || (await isEveryGpuWithheld())) return { name: "cpu" };
  const cause = process.env.LIBTORCH ? undefined : await whyTooOld();
  if (!cause) return { name: "cuda" };
  return { name: "cpu", passedOver: `This runs on the CPU. ${cause} ${OLDER_CUDA}` };
}

/** Throws if the CUDA build would not run here. Where nvidia-smi cannot say, as on a login node, it passes. */
export async function requireRecentGpu(): Promise<void> {
  const cause = await whyTooOld();
  if (cause) throw new SumscopeError("DEVICE_UNAVAILABLE", `${cause}\n${OLDER_CUDA} Or give --device cpu.`);
}

/** A job that asked Slurm for no GPU still sees the driver's files, but nvidia-smi finds no card. */
async function isEveryGpuWithheld(): Promise<boolean> {
  const NO_DEVICE_FOUND = 6;
  return (
    (await runProgram(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"])).status === NO_DEVICE_FOUND
  );
}

async function whyTooOld(): Promise<string | undefined> {
  const [[driver] = []] = await askDriver("driver_version");
  if (parseInt(driver) < OLDEST.driver) {
    return `The NVIDIA driver is ${driver}, and the CUDA 13 that sumscope fetches needs ${OLDEST.driver} or later.`;
  }
  const visible = process.env.CUDA_VISIBLE_DEVICES?.split(",");
  const all = await askDriver("index,name,compute_cap");
  // Cards named by their UUID match no index, and then all count.
  const chosen = all.filter(([index]) => visible?.includes(index));
  const cards = chosen.length > 0 ? chosen : all;
  if (cards.length === 0 || !cards.every(([, , capability]) => Number(capability) < OLDEST.capability))
    return;
  const [[, name, capability]] = cards;
  return `The ${name} has compute capability ${capability}, and the CUDA 13 that sumscope fetches needs ${OLDEST.capability} or more.`;
}

/** The bytes of the largest card, if nvidia-smi can say. */
export async function gpuMemory(): Promise<number | undefined> {
  const mebibytes = (await askDriver("memory.total")).map(([size]) => parseInt(size)).filter(Number.isFinite);
  return mebibytes.length > 0 ? Math.max(...mebibytes) * 2 ** 20 : undefined;
}

/** The models of the cards, each once. */
export async function gpuNames(): Promise<string[]> {
  return [...new Set((await askDriver("name")).flat())];
}

/** These fields of each card. */
async function askDriver(fields: string): Promise<string[][]> {
  const { ok, output } = await runProgram(["nvidia-smi", `--query-gpu=${fields}`, "--format=csv,noheader"]);
  return ok
    ? output
        .trim()
        .split("\n")
        .map((line) => line.trim().split(", "))
    : [];
}
