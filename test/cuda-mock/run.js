// Runs the tests of this folder, or a command, with the CUDA mock preloaded. It fetches libtorch's CUDA build, 4 GB.
//
//   npm run test:cuda-mock
//   node test/cuda-mock/run.js node dist/cli/main.js explain examples/article.txt --device cuda --dtype fp16
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { install } from "#src/setup/install.js";

const { libtorch } = await install(true, { report: (stage) => console.error(stage) });
const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

// NVIDIA's headers include one that only its compiler has. These macros are all that they need of it.
const macros = [
  ...["__device_builtin__", "__host__", "__device__", "CUDARTAPI", "CUDART_CB"],
  ...["__align__(n)", "__builtin_align__(n)"].map((name) => `${name} __attribute__((aligned(n)))`),
];
mkdirSync(join(folder, "crt"));
writeFileSync(join(folder, "crt/host_defines.h"), macros.map((macro) => `#define ${macro}\n`).join(""));

const mock = join(folder, "cuda.node");
const nodeHeaders = join(dirname(createRequire(import.meta.url).resolve("node-api-headers")), "include");
execFileSync(
  process.env.CC || "cc",
  [
    ...["-std=gnu17", "-O2", "-Wall", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-Wl,-Bsymbolic"],
    ...[folder, nodeHeaders, join(libtorch, "../nvidia/cu13/include")].flatMap((path) => ["-isystem", path]),
    ...[fileURLToPath(new URL("cuda.c", import.meta.url)), "-o", mock],
  ],
  { stdio: "inherit" },
);

const tests = [process.execPath, "node_modules/.bin/ava", "test/cuda-mock/*.test.js"];
const [program, ...args] = process.argv.length > 2 ? process.argv.slice(2) : tests;
// Without its cache on disk, libtorch shows every kernel that it compiles at run time.
const env = { ...process.env, LD_PRELOAD: mock, USE_PYTORCH_KERNEL_CACHE: "0" };
process.exitCode = spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
