// The documented examples run as they are written, with the tiny models cached under the real ones' names.
import { exec } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { BIN } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { TINY } from "../support/tiny.js";

function workplace(t) {
  const cwd = scratch(t);
  for (const [name, folder] of Object.entries({ "bart-large-cnn": TINY.model, "bart-base": TINY.lm })) {
    const cached = join(cwd, "hub", `models--facebook--${name}`);
    for (const part of ["refs", "snapshots"]) mkdirSync(join(cached, part), { recursive: true });
    writeFileSync(join(cached, "refs/main"), "0".repeat(40));
    symlinkSync(folder, join(cached, "snapshots", "0".repeat(40)));
  }
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(resolve("."), join(cwd, "node_modules/sumscope"));
  symlinkSync(resolve("examples"), join(cwd, "examples"));
  symlinkSync(BIN, join(cwd, "sumscope"));
  const env = {
    HF_HUB_CACHE: join(cwd, "hub"),
    HF_HUB_OFFLINE: "1",
    OMP_NUM_THREADS: "1",
    PATH: `${cwd}:${process.env.PATH}`,
  };
  return { cwd, env: { ...process.env, ...env } };
}

for (const page of ["README.md", "docs/commands.md", "docs/library.md", "docs/review.md"]) {
  test(page, async (t) => {
    const place = workplace(t);
    const blocks = [...readFileSync(page, "utf8").matchAll(/^```(js|sh)\n([^]*?)^```/gm)];
    const commands = blocks.flatMap(([, language, code], i) => {
      if (language === "sh") return code.split("\n").filter((line) => line.startsWith("sumscope "));
      writeFileSync(join(place.cwd, `${i}.mjs`), code);
      return `node ${i}.mjs`;
    });
    t.true(commands.length >= 3);
    for (const command of commands) {
      const { stdout, stderr } = await promisify(exec)(command, place);
      t.regex(stdout + stderr, /\w/, command);
      t.notRegex(stdout, /undefined|NaN/, command);
    }
  });
}
