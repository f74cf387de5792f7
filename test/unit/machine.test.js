// What set-up checks before it fetches anything.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { missingWheels } from "../../dist/setup/libtorch.js";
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
