// A program and the run folders of the releases, on the weights that they name.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import test from "ava";
import { run } from "../../dist/index.js";
import { near, tolerances } from "../support/agreement.js";
import { node, sumscope } from "../support/cli.js";
import { linesIn, valuesIn } from "../support/runs.js";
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

const FOLDERS = {
  "format-1": {
    counts: { total: 4, done: 3, failed: 1 },
    options: { methods: ["occlusion", "integrated-gradients", "s+attention"], fusion: true },
  },
  "format-1-cited": {
    counts: { total: 2, done: 2, failed: 0 },
    options: {
      model: "HuggingFaceTB/SmolLM2-135M-Instruct",
      lm: "HuggingFaceTB/SmolLM2-135M",
      methods: ["sentence-surrogate", "occlusion"],
      cite: true,
      keepFields: ["domain"],
    },
  },
};

/** One integral is far from converged, and magnifies rounding. This is what the release itself gives for it on an AMD Zen 3. */
const ZEN_3_RESIDUAL = 3.27003;

/** Of the two residuals that the release has given, expects the nearer. */
function allowForProcessor({ residual: expected }, { residual: found }) {
  const method = "integrated-gradients";
  const [stored, other] = [expected[method], ZEN_3_RESIDUAL].map((value) => Math.abs(value - found[method]));
  if (other < stored) expected[method] = ZEN_3_RESIDUAL;
}

for (const [name, { counts, options }] of Object.entries(FOLDERS)) {
  test(`${name} resumes with its stored settings, and takes a new method`, async (t) => {
    const folder = scratch(t);
    cpSync(fixture(`released/${name}`), folder, { recursive: true });
    const [out, added] = [join(folder, "run"), join(folder, "added")];
    // The last record is done again, and must be what the release made.
    const released = valuesIn(out, "records");
    const before = linesIn(out, "records")
      .slice(0, -1)
      .map((line) => `${line}\n`)
      .join("");
    // A run's citations cannot be added to, so such a run stays whole.
    if (!options.cite) writeFileSync(join(out, "records.jsonl"), before);
    const all = { ...options, sample: 1, evaluate: true, summaryField: "summary", device: "cpu", out };
    t.deepEqual(await run(join(folder, "data.jsonl"), all), counts);
    t.true(readFileSync(join(out, "records.jsonl"), "utf8").startsWith(before));
    const earlier = valuesIn(out, "records");
    const [redone, { settings, source, summary, decisions }] = [
      earlier.find(({ id }) => id === released.at(-1).id),
      released.at(-1),
    ];
    t.deepEqual(redone.settings, settings);
    if (name === "format-1") allowForProcessor(decisions[5], redone.decisions[5]);
    near(t, redone, { source, summary, decisions }, tolerances({ numbers: 0.003, scores: 0.02 }));

    await run(out, { out: added, methods: ["direct-gradients"], device: "cpu" });
    for (const { costs } of valuesIn(added, "costs"))
      t.deepEqual(
        Object.keys(costs).filter((stage) => stage !== "fusion"),
        ["direct-gradients", "evaluation"],
      );
    for (const [i, record] of valuesIn(added, "records").entries()) {
      t.like(record, {
        summary: earlier[i].summary,
        decisions: earlier[i].decisions,
        settings: { directSteps: 4 },
      });
      t.is(record.decisions.filter(({ evaluation }) => evaluation?.["direct-gradients"]).length, 1);
    }
  });
}

/** Reads a run folder's files. It leaves out `.work`, which holds only the lock that even a refused run takes. */
function filesIn(folder) {
  const names = readdirSync(folder).filter((name) => name !== ".work");
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const stagesIn = (folder) => valuesIn(folder, "costs").map(({ costs }) => Object.keys(costs));
const directScoresOf = ({ decisions }) => decisions.map(({ attribution }) => attribution["direct-gradients"]);

test("format-1-words keeps its earlier direct gradients until they are asked for again", async (t) => {
  const folder = scratch(t);
  cpSync(fixture("released/format-1-words"), folder, { recursive: true });
  const [data, out, added, redone] = ["data.jsonl", "run", "added", "redone"].map((name) =>
    join(folder, name),
  );
  const released = valuesIn(out, "records");
  const releasedAs = (id) => released.find((record) => record.id === id);
  const files = filesIn(out);

  // The command that made the folder is refused, and names the remedy.
  const options = {
    ...released[0].options,
    methods: ["direct-gradients"],
    keepFields: ["domain"],
    device: "cpu",
  };
  const { message } = await t.throwsAsync(run(data, { ...options, out }), { code: "RUN_MISMATCH" });
  t.true(message.includes(`sumscope run ${out} --method direct-gradients --out NEW_FOLDER`), message);
  t.deepEqual(filesIn(out), files);

  // A new method leaves the stored scores and citations as they are.
  const counts = { total: 2, done: 2, failed: 0 };
  t.deepEqual(await run(out, { out: added, methods: ["attention"], device: "cpu" }), counts);
  t.deepEqual(stagesIn(added), [["attention"], ["attention"]]);
  for (const record of valuesIn(added, "records")) {
    const earlier = releasedAs(record.id);
    t.like(record.settings, {
      methods: ["direct-gradients", "attention"],
      directSteps: 8,
      directPath: undefined,
      judge: earlier.settings.judge,
    });
    t.deepEqual(record.summary, earlier.summary);
    t.like(record.decisions, earlier.decisions);
    for (const { mode, attribution } of record.decisions)
      if (mode === "CTX") t.is(attribution.attention.length, record.source.tokens.length);
  }

  // The remedy computes the scores again, and nothing else.
  const remedy = await sumscope([
    "run",
    out,
    "--method",
    "direct-gradients",
    "--out",
    redone,
    "--device",
    "cpu",
  ]);
  t.is(remedy.status, 0, remedy.stderr);
  t.deepEqual(stagesIn(redone), [["direct-gradients"], ["direct-gradients"]]);
  for (const record of valuesIn(redone, "records")) {
    const earlier = releasedAs(record.id);
    t.like(record.settings, { directSteps: 4, directPath: "scaled-values" });
    t.deepEqual(record.summary, earlier.summary);
    for (const [i, scores] of directScoresOf(record).entries()) {
      t.is(scores.filter(Number.isFinite).length, record.source.tokens.length);
      t.notDeepEqual(scores, directScoresOf(earlier)[i]);
    }
  }

  // `bigrams` is the one reader that needs the model's tokenizer.
  const bigrams = await sumscope(["bigrams", out, "--corpus", data, "--corpus-field", "text", "--json"]);
  t.is(bigrams.status, 0, bigrams.stderr);
  t.like(JSON.parse(bigrams.stdout), {
    decisions: released.flatMap(({ decisions }) => decisions).filter(({ mode }) => mode === "FT").length,
    corpora: [{ summaries: 2 }],
  });
  t.deepEqual(filesIn(out), files);
});
