// Before a cluster job, and after it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { sumscope } from "../support/cli.js";
import { articles, SHORT, valuesIn } from "../support/runs.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

const MODELS = ["--model", TINY.model, "--lm", TINY.lm, ...SHORT];
const NO_GPU = { env: { CUDA_VISIBLE_DEVICES: "" } };

function dataSet(t, count) {
  const folder = scratch(t);
  const [data, out] = [join(folder, "data.jsonl"), join(folder, "run")];
  writeFileSync(
    data,
    articles(count)
      .map((document) => JSON.stringify(document))
      .join("\n"),
  );
  return { data, out };
}

test("a job's own command plans a shard of it on a machine with no GPU, and writes nothing", async (t) => {
  const { data, out } = dataSet(t, 400);
  const job = [
    "run",
    data,
    "--out",
    out,
    ...MODELS,
    "--threads",
    "1",
    "--device",
    "cuda",
    "--dtype",
    "tf32",
    "--shard",
    "0/4",
  ];
  const { stdout, status } = await sumscope([...job, "--dry-run", "--tflops", "200", "--json"], NO_GPU);
  t.is(status, 0);
  t.like(JSON.parse(stdout), { documents: 100, rate: 200_000, bf16Gain: undefined });
  for (const flags of [["--tflops", "200"], ["--json"], ["--dry-run", "--tflops", "0"]])
    t.is((await sumscope([...job, ...flags], NO_GPU)).status, 2);
  t.false(existsSync(out));
});

test("stats names what made each shard and each resumption", async (t) => {
  const { data, out } = dataSet(t, 6);
  const run = (...flags) => sumscope(["run", data, "--out", out, ...MODELS, "--device", "cpu", ...flags]);
  await run("--shard", "0/2", "--limit", "2", "--threads", "1");
  await run("--shard", "0/2", "--threads", "2");
  await run("--shard", "1/2", "--threads", "1", "--device", "cpu,cpu");

  const { madeBy } = JSON.parse((await sumscope(["stats", out, "--json"])).stdout);
  t.deepEqual(
    madeBy.map(({ shard, device, dtype, threads, documents }) => [shard, device, dtype, threads, documents]),
    [
      ["0/2", "cpu", "fp32", 1, 1],
      ["0/2", "cpu", "fp32", 2, 2],
      ["1/2", "cpu,cpu", "fp32", 1, 3],
    ],
  );
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  t.like(madeBy[0].versions, { sumscope: version, node: process.versions.node });
  t.regex(madeBy[0].versions.libtorch, /^2\.\d+/);

  // As an earlier version wrote them.
  const unnamed = valuesIn(out, "costs-1").map(({ id, costs }) => `${JSON.stringify({ id, costs })}\n`);
  writeFileSync(join(out, "costs-1-of-2.jsonl"), unnamed.join(""));
  t.regex(
    (await sumscope(["stats", out])).stdout,
    /Made by\n(.*\n){2}( +0\/2 .* cpu .* fp32 .*\n){2}[^]*the other 3 documents/,
  );
});

test("doctor says that there is no GPU, and measures bf16 only where it is a choice", async (t) => {
  const doctor = async (...flags) =>
    (await sumscope(["doctor", ...MODELS.slice(0, 4), "--threads", "1", ...flags], NO_GPU)).stdout;
  t.regex(await doctor("--device", "cuda"), /^WRONG +GPU +no NVIDIA GPU/m);
  const hasUnits = existsSync("/proc/cpuinfo") && readFileSync("/proc/cpuinfo", "utf8").includes("bf16");
  t.is(/^ok +bf16 .* \d+\.\d times as fast/m.test(await doctor()), hasUnits);
  t.notRegex(await doctor("--dtype", "bf16"), /^ok +bf16/m);
});
