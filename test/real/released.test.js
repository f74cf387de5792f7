// A program and a run folder of version 0.1, on the weights that they name.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import test from "ava";
import { run } from "../../dist/index.js";
import { node } from "../support/cli.js";
import { valuesIn } from "../support/runs.js";
import { scratch } from "../support/scratch.js";
import { fixture } from "../support/tiny.js";

test("the program compiles under --strict, and runs", async (t) => {
  const cwd = scratch(t);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(resolve("."), join(cwd, "node_modules/sumscope"));
  symlinkSync(resolve("node_modules/@types"), join(cwd, "node_modules/@types"));
  cpSync(fixture("released/program.ts"), join(cwd, "program.mts"));
  const flags = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"];
  t.like(await node([resolve("node_modules/.bin/tsc"), ...flags, "program.mts"], { cwd }), {
    status: 0,
    stdout: "",
  });
  t.like(await node(["program.mjs"], { cwd }), { status: 0, stdout: "ok\n" });
});

test("a format 1 folder resumes, and takes a new method", async (t) => {
  const folder = scratch(t);
  cpSync(fixture("released/format-1"), folder, { recursive: true });
  const [out, added] = [join(folder, "run"), join(folder, "added")];
  const before = readFileSync(join(out, "records.jsonl"), "utf8");
  const methods = ["occlusion", "integrated-gradients", "s+attention"];
  const options = {
    methods,
    sample: 1,
    evaluate: true,
    fusion: true,
    summaryField: "summary",
    device: "cpu",
  };
  t.deepEqual(await run(join(folder, "data.jsonl"), { ...options, out }), { total: 4, done: 3, failed: 1 });
  t.true(readFileSync(join(out, "records.jsonl"), "utf8").startsWith(before));

  await run(out, { out: added, methods: ["sentence-shapley"], device: "cpu" });
  for (const { costs } of valuesIn(added, "costs"))
    t.deepEqual(
      Object.keys(costs).filter((stage) => stage !== "fusion"),
      ["sentence-shapley", "evaluation"],
    );
  const earlier = valuesIn(out, "records");
  for (const [i, { decisions }] of valuesIn(added, "records").entries()) {
    t.like(decisions, earlier[i].decisions);
    t.is(decisions.filter(({ evaluation }) => evaluation?.["sentence-shapley"]).length, 1);
  }
});
