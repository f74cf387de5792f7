// What set-up checks before it fetches anything.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os, { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import test from "ava";
import { allowedCores, allowedMemory } from "../../dist/setup/allowance.js";
import { defaultDevice } from "../../dist/setup/gpu.js";
import { ensureLibtorch, missingWheels } from "../../dist/setup/libtorch.js";
import { scratch } from "../support/scratch.js";

function setEnvironment(t, values) {
  const before = { ...process.env };
  Object.assign(process.env, values);
  t.teardown(() => {
    for (const name of Object.keys(values)) delete process.env[name];
    Object.assign(process.env, before);
  });
}

/** A machine with an empty cache, whose nvidia-smi tells of these cards. */
function machineWith(t, driver, ...cards) {
  const folder = scratch(t);
  const listed = cards.map((card, index) => `${index}, ${card}`).join("\n");
  const script = `#!/bin/sh\ncase "$1" in *driver_version) echo ${driver};; *) echo "${listed}";; esac\n`;
  writeFileSync(join(folder, "nvidia-smi"), script, { mode: 0o755 });
  setEnvironment(t, { PATH: `${folder}:${process.env.PATH}`, SUMSCOPE_CACHE: folder, LIBTORCH: "" });
}

function rootWith(t, files) {
  const root = scratch(t);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const onLinux = process.platform === "linux" ? test.serial : test.skip;

for (const [driver, card, cause] of [
  ["550.54.15", "NVIDIA A100, 8.0", /driver is 550.54.15.*needs 580/],
  ["580.65.06", "Tesla V100, 7.0", /V100 has compute capability 7.0/],
]) {
  onLinux(`${card} on driver ${driver} is told the way out before any download`, async (t) => {
    machineWith(t, driver, card);
    const { message } = await t.throwsAsync(missingWheels(true), {
      code: "DEVICE_UNAVAILABLE",
      message: cause,
    });
    t.regex(message, /cu126.*LIBTORCH/);
  });
}

onLinux("one recent card is enough", async (t) => {
  machineWith(t, "580.65.06", "Tesla V100, 7.0", "NVIDIA H100, 9.0");
  t.regex((await missingWheels(true)).join(), /^torch==/);
});

test.serial("LIBTORCH may name torch 2.11, but not 2.10", async (t) => {
  const folder = scratch(t);
  for (const path of ["include/ATen", "include/torch/headeronly", "lib"])
    mkdirSync(join(folder, path), { recursive: true });
  writeFileSync(join(folder, "include/ATen/ATen.h"), "");
  const claim = (minor) =>
    writeFileSync(
      join(folder, "include/torch/headeronly/version.h"),
      `#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR ${minor}\n`,
    );
  setEnvironment(t, { LIBTORCH: folder });
  claim(11);
  t.deepEqual(await missingWheels(false), []);
  claim(10);
  await t.throwsAsync(missingWheels(false), { message: /torch 2.10.*2.11 or later/ });
});

onLinux("pip unpacks beside the cache, and a full disk is not blamed on the network", async (t) => {
  const folder = scratch(t);
  const script = `#!/bin/sh\necho "$TMPDIR" > ${folder}/used\necho "ERROR: [Errno 28] No space left on device"\nexit 1\n`;
  writeFileSync(join(folder, "python3"), script, { mode: 0o755 });
  setEnvironment(t, { PATH: `${folder}:${process.env.PATH}`, SUMSCOPE_CACHE: folder, LIBTORCH: "" });
  const { message } = await t.throwsAsync(ensureLibtorch(false, {}), {
    message: /Make room in .*SUMSCOPE_CACHE/,
  });
  t.notRegex(message, /network/);
  t.true(readFileSync(join(folder, "used"), "utf8").startsWith(folder));
});

for (const [title, files, environment, cores] of [
  ["no limit", { "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n" }, {}, Infinity],
  ["no control groups", {}, {}, Infinity],
  ["docker --cpus 1.5", { "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "150000 100000\n" }, {}, 1],
  [
    "a quota of half a core on the group above",
    {
      "proc/self/cgroup": "0::/pods/one\n",
      "sys/fs/cgroup/pods/cpu.max": "50000 100000\n",
      "sys/fs/cgroup/pods/one/cpu.max": "max 100000\n",
    },
    {},
    1,
  ],
  ...[
    ["100000", 1],
    ["-1", Infinity],
  ].map(([quota, cores]) => [
    `a version 1 quota of ${quota}`,
    {
      "proc/self/cgroup": "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n",
      "sys/fs/cgroup/cpu/cpu.cfs_quota_us": `${quota}\n`,
      "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    },
    {},
    cores,
  ]),
  ["--cpus-per-task 1", {}, { SLURM_CPUS_PER_TASK: "1", SLURM_CPUS_ON_NODE: "64" }, 1],
  ["a Slurm job of one core", {}, { SLURM_CPUS_ON_NODE: "1" }, 1],
]) {
  test.serial(`cores, with ${title}`, (t) => {
    const root = rootWith(t, files);
    setEnvironment(t, environment);
    t.is(allowedCores(root), Math.min(cores, availableParallelism()));
  });
}

test("memory is limited by the tightest control group above the process", (t) => {
  const version2 = {
    "proc/self/cgroup": "0::/slurm/job_7/step_0\n",
    "sys/fs/cgroup/slurm/memory.max": "max\n",
    "sys/fs/cgroup/slurm/job_7/memory.max": "1048576\n",
    "sys/fs/cgroup/slurm/job_7/step_0/memory.max": "max\n",
  };
  const version1 = {
    "proc/self/cgroup": "4:cpu:/other\n9:memory:/job_7/step_0\n",
    "sys/fs/cgroup/memory/job_7/memory.limit_in_bytes": "2097152\n",
    "sys/fs/cgroup/memory/job_7/step_0/memory.limit_in_bytes": "9223372036854771712\n",
  };
  t.deepEqual(
    [version2, version1].map((files) => allowedMemory(rootWith(t, files))),
    [2 ** 20, 2 ** 21],
  );
  t.true(allowedMemory(rootWith(t, {})) > 2 ** 28);
});

onLinux("a job that sees the driver but was given no GPU takes the CPU", async (t) => {
  machineWith(t, "580.65.06", "NVIDIA H100, 9.0");
  t.deepEqual(await defaultDevice(true), { name: "cuda" });
  writeFileSync(
    join(process.env.SUMSCOPE_CACHE, "nvidia-smi"),
    "#!/bin/sh\necho No devices were found\nexit 6\n",
  );
  t.deepEqual(await defaultDevice(true), { name: "cpu" });
});

test.serial("macOS 13 is told that it needs 14", async (t) => {
  const [{ platform }, { release }] = [process, os];
  const pretend = (value, versionOf) => {
    Object.defineProperty(process, "platform", { value });
    os.release = versionOf;
    syncBuiltinESMExports();
  };
  t.teardown(() => pretend(platform, release));
  setEnvironment(t, { SUMSCOPE_CACHE: scratch(t), LIBTORCH: "" });
  pretend("darwin", () => "22.6.0");
  await t.throwsAsync(missingWheels(false), { message: /needs macOS 14 or later/ });
  pretend("darwin", () => "23.0.0");
  await t.notThrowsAsync(missingWheels(false));
});
