import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BIN } from "./cli.js";
import { scratch } from "./scratch.js";
import { fixture, JUDGE, TINY } from "./tiny.js";

const STAND_INS = {
  "facebook/bart-large-cnn": TINY.model,
  "facebook/bart-base": TINY.lm,
  "google/flan-t5-large": JUDGE,
  "google/flan-t5-base": fixture("families/t5-1.1"),
  "google-t5/t5-base": fixture("families/t5"),
  "HuggingFaceTB/SmolLM2-135M-Instruct": fixture("families/qwen2"),
  "HuggingFaceTB/SmolLM2-135M": fixture("families/qwen2"),
};

/** Makes a folder with the package installed, a data set, and the tiny models cached under the real ones' names. */
export function workplace(t) {
  const cwd = scratch(t);
  for (const [name, folder] of Object.entries(STAND_INS)) {
    const cached = join(cwd, "hub", `models--${name.replace("/", "--")}`);
    for (const part of ["refs", "snapshots"]) mkdirSync(join(cached, part), { recursive: true });
    writeFileSync(join(cached, "refs/main"), "0".repeat(40));
    symlinkSync(folder, join(cached, "snapshots", "0".repeat(40)));
  }
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(resolve("."), join(cwd, "node_modules/sumscope"));
  symlinkSync(resolve("examples"), join(cwd, "examples"));
  symlinkSync(resolve("examples/articles.jsonl"), join(cwd, "data.jsonl"));
  symlinkSync(BIN, join(cwd, "sumscope"));
  const env = {
    FORCE_COLOR: "0",
    HF_HUB_CACHE: join(cwd, "hub"),
    HF_HUB_OFFLINE: "1",
    OMP_NUM_THREADS: "1",
    PATH: `${cwd}:${process.env.PATH}`,
  };
  return { cwd, env: { ...process.env, ...env } };
}
