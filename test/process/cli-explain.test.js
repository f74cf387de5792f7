// The commands that load a model, as a user calls them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { node, sumscope } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { OTTERS, TINY_FLAGS } from "../support/tiny.js";

const LINE = `${JSON.stringify(OTTERS)}\n`;
const explain = (args, input = LINE, env) =>
  sumscope(["explain", "-", ...TINY_FLAGS, ...args], { input, env });
const SUPPLIED = ["--summary-field", "summary"];

test("text on standard input is explained for a person, in whole characters and without colour", async (t) => {
  const text = "Seán paid £5 in 北京 👩‍🔬 \u001b[31m";
  const { status, stdout } = await explain(
    ["--summary", text, "--method", "occlusion", "--decisions", "all"],
    text,
  );
  t.is(status, 0);
  t.true(stdout.includes("  Seán paid £5 in 北京 👩‍🔬 \ufffd[31m\n"));
  t.regex(stdout.replace(/[«»]/g, ""), /← 1\. Seán paid £5 in 北京 👩‍🔬/);
  t.false(stdout.includes("\u001b"));
});

test("--json prints a record a line, and a bad document fails the command but no other", async (t) => {
  const { status, stdout, stderr } = await explain(
    ["--json"],
    `${LINE}{"id":"void","text":" "}\n{"id":"last","text":"It rained."}\n`,
  );
  t.deepEqual(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
    ["otters", "last"],
  );
  t.is(status, 1);
  t.regex(stderr, /error: .*blank/);
});

test("outside scores are evaluated beside a built-in method", async (t) => {
  const { source } = JSON.parse((await explain([...SUPPLIED, "--json"])).stdout);
  const file = join(scratch(t), "scores.jsonl");
  writeFileSync(
    file,
    JSON.stringify({ id: "otters", method: "mine", decision: 2, scores: source.tokens.map((_, i) => -i) }),
  );
  const { status, stdout } = await explain([
    ...SUPPLIED,
    "--scores",
    file,
    "--method",
    "lead",
    "--decisions",
    "2",
    "--evaluate",
  ]);
  t.is(status, 0);
  const firstRow = (name) => new RegExp(`^ +${name} +(\\d.*)$`, "m").exec(stdout)[1];
  t.is(firstRow("mine"), firstRow("lead"));
});

test("wrong usage exits with 2 before any model is looked for", async (t) => {
  for (const [args, message] of [
    [["--method", "shap"], /Unknown method "shap". Use random/],
    [["--evaluate"], /needs a method/],
    [["--memory", "12"], /such as 512MB/],
    [["--steps", "many"], /Expected a number/],
  ]) {
    const { status, stdout, stderr } = await sumscope(["explain", "-", "--model", "./absent", ...args]);
    t.deepEqual([status, stdout, stderr.trim().split("\n").length], [2, "", 1]);
    t.regex(stderr, message);
  }
});

test("a GPU that is asked for but absent is an error, not a slow run", async (t) => {
  const { status, stderr } = await explain(["--device", "cuda"], LINE, { CUDA_VISIBLE_DEVICES: "" });
  t.is(status, 1);
  t.regex(stderr, /^error: Cannot use cuda: no NVIDIA GPU.*\n.*--device cpu\.\n$/);
});

test("--dry-run estimates", async (t) => {
  const { stdout } = await explain([...SUPPLIED, "--dry-run", "--method", "occlusion"]);
  t.regex(
    stdout,
    /^documents +1\nsources +34 tokens\npasses +about \d+.*\nstages .*occlusion \d+%.*\ntime +about.*\nmemory /,
  );
});

test("bench gives each stage's passes and memory", async (t) => {
  const { stages, decisions, device } = JSON.parse(
    (await sumscope(["bench", "-", ...TINY_FLAGS, ...SUPPLIED, "--json"], { input: LINE })).stdout,
  );
  t.deepEqual(
    stages.map(({ stage, passes }) => [stage, passes]),
    [
      ["ablation", decisions + 2],
      ["probing", 3],
    ],
  );
  t.true(stages.every(({ peakBytes }) => peakBytes > 0) && device.passes === decisions + 5);
});

test("bench two-stage compares both sides, for one decision and for the summary", async (t) => {
  const bench = async (...args) =>
    JSON.parse(
      (
        await sumscope(["bench", "two-stage", "-", ...TINY_FLAGS, ...SUPPLIED, "--json", ...args], {
          input: LINE,
        })
      ).stdout,
    );
  const { sourceTokens, perDecision, perSummary } = await bench("--batch-size", "10", "--top-sentences", "3");
  t.like(perDecision, {
    decisions: 1,
    plain: { passes: sourceTokens + 1, largestBatch: 10 },
    twoStage: { stages: { probing: { passes: 3 } } },
  });
  t.true(perSummary.decisions > 1 && perSummary.speedup > 0 && perSummary.memoryRatio > 0);
  // With all three sentences, S+ is the plain method.
  t.true(perSummary.plain.dispTok.every((nll, i) => Math.abs(nll - perSummary.twoStage.dispTok[i]) < 1e-3));

  const quick = await bench("--only", "decision", "--extrapolate", "--batch-size", "10");
  t.like(quick, {
    perSummary: undefined,
    perDecision: { plain: { extrapolated: true, passes: sourceTokens + 1, dispTok: null } },
  });
});

test("doctor finds all in place, or says what is wrong", async (t) => {
  t.is((await sumscope(["doctor", ...TINY_FLAGS])).status, 0);
  const env = { SUMSCOPE_CACHE: scratch(t), HF_HUB_CACHE: scratch(t), LIBTORCH: "" };
  const { status, stdout } = await sumscope(["doctor"], { env });
  t.is(status, 1);
  t.regex(stdout, /WRONG +libtorch .*sumscope setup[^]*WRONG +model +facebook\/bart-large-cnn/);
});

test("another platform is told so before anything is fetched", async (t) => {
  const env = { SUMSCOPE_CACHE: scratch(t), HF_HUB_CACHE: scratch(t), HF_HUB_OFFLINE: "1", LIBTORCH: "" };
  // The libraries with native parts are loaded while the platform is still the real one.
  const script = `
    await Promise.all([import("tokenizers"), import("fs-native-extensions")]);
    Object.defineProperty(process, "arch", { value: "ia32" });
    const { open, setup } = await import("sumscope");
    for (const call of [open, setup]) await call().catch(({ message }) => console.log(message));`;
  const { stdout } = await node(["--input-type=module", "-e", script], { env });
  t.regex(stdout, /^(sumscope runs on linux-x64, linux-arm64, darwin-arm64, not on \w+-ia32\.\n){2}$/);
});

test("set-up names every missing tool with its remedy, and a wrong LIBTORCH", async (t) => {
  const bare = await sumscope(["setup"], {
    env: { SUMSCOPE_CACHE: scratch(t), PATH: scratch(t), LIBTORCH: "", CXX: "" },
  });
  t.is(bare.status, 1);
  t.regex(bare.stderr, /No pip .*python3-pip.*\nNo C\+\+ compiler .*g\+\+.*\nNo CMake .*cmake/);
  t.regex((await sumscope(["setup"], { env: { LIBTORCH: scratch(t) } })).stderr, /LIBTORCH names .* lacks/);
});
