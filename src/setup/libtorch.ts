/** Finds libtorch, or takes it out of PyTorch's own wheel. */
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { release } from "node:os";
import { join, resolve } from "node:path";
import { SumscopeError } from "../base/errors.js";
import { cacheFolder, makeOnce, type Setup } from "./cache.js";
import { requireRecentGpu } from "./gpu.js";
import { firstError, PIP, runProgram } from "./tools.js";

export const TORCH_VERSION = "2.14.1";
/** The oldest minor version of torch 2 that the addon builds against. */
const OLDEST_MINOR = 11;
const DARWIN_OF_MACOS_14 = 23;

// The wheels that a CPU needs. Linux's libtorch_cpu.so links against two small NVIDIA libraries even so.
const LINUX = [`torch==${TORCH_VERSION}`, "nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cupti==13.0.85"];
const CPU_WHEELS: Partial<Record<string, string[]>> = {
  "linux-x64": LINUX,
  "linux-arm64": LINUX,
  "darwin-arm64": [`torch==${TORCH_VERSION}`],
};

export const PLATFORM = `${process.platform}-${process.arch}`;

function cachedWheels(cuda: boolean): string {
  return join(cacheFolder(), `libtorch-${TORCH_VERSION}-${PLATFORM}-${cuda ? "cuda" : "cpu"}`);
}

/** The folder with libtorch's include/ and lib/, whether or not it has been fetched. */
export function libtorchFolder(cuda: boolean): string {
  if (process.env.LIBTORCH) return resolve(process.env.LIBTORCH);
  // The CUDA build serves a CPU too, so a cache that has it needs no other.
  return join(cachedWheels(cuda || existsSync(cachedWheels(true))), "torch");
}

/** The wheels to fetch: none if libtorch is there. It throws if they cannot be had. */
export async function missingWheels(cuda: boolean): Promise<string[]> {
  const folder = libtorchFolder(cuda);
  if (["include/ATen/ATen.h", "lib"].every((part) => existsSync(join(folder, part)))) {
    if (process.env.LIBTORCH) await requireRecentTorch(folder);
    return [];
  }
  if (process.env.LIBTORCH) {
    throw new SumscopeError(
      "SETUP_FAILED",
      `LIBTORCH names ${folder}, which lacks libtorch's include/ and lib/. Point it at a folder such as site-packages/torch.`,
    );
  }
  const wheels = CPU_WHEELS[PLATFORM];
  if (!wheels || (cuda && process.platform !== "linux")) {
    const what = `${PLATFORM}${cuda ? " with CUDA" : ""}`;
    throw new SumscopeError(
      "SETUP_FAILED",
      `sumscope runs on ${Object.keys(CPU_WHEELS).join(", ")}, not on ${what}.${process.platform === "win32" ? " On Windows, use WSL." : ""}`,
    );
  }

  if (process.platform === "darwin" && parseInt(release()) < DARWIN_OF_MACOS_14) {
    const message = `PyTorch ${TORCH_VERSION} needs macOS 14 or later. Upgrade macOS, or set LIBTORCH to a libtorch that runs here.`;
    throw new SumscopeError("SETUP_FAILED", message);
  }
  if (cuda) await requireRecentGpu();
  return cuda ? [`torch==${TORCH_VERSION}`] : wheels;
}

/** Such as `2.14.1`. Ours is known before it is fetched. */
export async function torchVersionIn(folder: string): Promise<string> {
  if (!process.env.LIBTORCH) return TORCH_VERSION;
  const places = ["headeronly", "csrc/api/include/torch"].map((place) =>
    join(folder, "include/torch", place, "version.h"),
  );
  const header = places.find(existsSync);
  const text = header ? await readFile(header, "utf8") : "";
  return ["MAJOR", "MINOR", "PATCH"]
    .map((part) => new RegExp(`TORCH_VERSION_${part} (\\d+)`).exec(text)?.[1])
    .join(".");
}

async function requireRecentTorch(folder: string): Promise<void> {
  const [major, minor] = (await torchVersionIn(folder)).split(".").map((part) => parseInt(part));
  if (major < 2 || (major === 2 && minor < OLDEST_MINOR)) {
    const message = `LIBTORCH names torch ${major}.${minor}, and sumscope needs 2.${OLDEST_MINOR} or later. Upgrade it, or unset LIBTORCH.`;
    throw new SumscopeError("SETUP_FAILED", message);
  }
}

export async function ensureLibtorch(cuda: boolean, { report, signal }: Setup): Promise<string> {
  const folder = libtorchFolder(cuda);
  const wheels = await missingWheels(cuda);
  if (wheels.length === 0) return folder;

  const stage = `fetching libtorch (${cuda ? "with CUDA, 3 GB" : "0.6 GB"})`;
  report?.(stage, 0, 0);
  async function unpack(draft: string): Promise<void> {
    // No Python runs the wheel, so it may be for another version than the one at hand.
    const install = [
      "install",
      "--no-compile",
      "--no-user",
      "--only-binary=:all:",
      "--python-version=3.12",
      "--target",
      draft,
    ];
    const wanted = cuda ? wheels : ["--no-deps", ...wheels];
    // pip unpacks everything in TMPDIR first, which on a cluster is often small.
    const staging = join(draft, "staging");
    await mkdir(staging);
    const { ok, output } = await runProgram([...PIP.command, ...install, ...wanted], {
      signal,
      env: { ...process.env, TMPDIR: staging, PIP_REQUIRE_VIRTUALENV: "0" }, // nothing is installed into any Python
    });
    if (!ok) {
      await rm(draft, { recursive: true });
      const remedy = /No space left|quota exceeded/.test(output)
        ? `Make room in ${cacheFolder()} (it takes ${cuda ? 8 : 2} GB to unpack), or set SUMSCOPE_CACHE to a larger disk.`
        : "Check the network, or set LIBTORCH to your own copy.";
      throw new SumscopeError(
        "SETUP_FAILED",
        `pip could not fetch libtorch: ${firstError(output)}\n${remedy}`,
      );
    }
    await keepOnly(draft, /^(torch|nvidia)/);
    await keepOnly(join(draft, "torch"), /^(include|lib)$/);
    await keepOnly(
      join(draft, "torch/lib"),
      cuda ? /^(?!libtorch_python)/ : /^(?!libtorch_(python|cuda|nvshmem))/,
    );
  }
  await makeOnce(cachedWheels(cuda), unpack, signal);
  return folder;
}

async function keepOnly(folder: string, kept: RegExp): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!kept.test(name)) await rm(join(folder, name), { recursive: true });
  }
}
