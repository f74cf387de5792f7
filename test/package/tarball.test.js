// The package as its users get it: packed, installed outside the checkout, and first used with an empty cache.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { publint } from "publint";
import { fixture } from "../support/tiny.js";

const home = mkdtempSync(join(tmpdir(), "sumscope-"));
const [project, prefix, cache] = ["project", "global", "cache"].map((name) => join(home, name));
// Many developers set these two, and pip must not trip on them.
const PIP_HABITS = { PIP_REQUIRE_VIRTUALENV: "1", PIP_USER: "1" };
const env = { ...process.env, ...PIP_HABITS, SUMSCOPE_CACHE: cache, OMP_NUM_THREADS: "1" };
const run = (program, args, options) =>
  promisify(execFile)(program, args, { cwd: project, env, maxBuffer: 2 ** 26, ...options });

/** An environment whose PATH has Node and Python, and no compiler. */
async function withoutCompiler() {
  const folder = mkdtempSync(join(home, "bin-"));
  symlinkSync(process.execPath, join(folder, "node"));
  const python = (await run("python3", ["-c", "import sys; print(sys.executable)"])).stdout.trim();
  writeFileSync(join(folder, "python3"), `#!/bin/sh\nexec "${python}" "$@"\n`, { mode: 0o755 });
  return { ...env, PATH: folder, CXX: "" };
}

// A case whose modes transformers has computed.
const [given, expected] = ["tiny-cases", "tiny-summarizer"].map((name) =>
  JSON.parse(readFileSync(fixture(`reference/${name}.jsonl`), "utf8").split("\n")[0]),
);
const document = { sentences: given.sentences, summary: given.summary };
const MODES = expected.decisions.map(({ mode }) => mode).join();
const FLAGS = [
  "explain",
  "data.jsonl",
  "--summary-field",
  "summary",
  "--model",
  "tiny/summarizer",
  "--lm",
  "tiny/lm",
  "--json",
];
const modesIn = ({ stdout }) =>
  JSON.parse(stdout)
    .decisions.map(({ mode }) => mode)
    .join();

const everythingIn = (folder) => [
  folder,
  ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
];
let packed, tarball;

test.before(async () => {
  mkdirSync(project);
  const pack = ["pack", "--json", "--foreground-scripts=false", "--pack-destination", home];
  [packed] = JSON.parse((await run("npm", pack, { cwd: resolve("."), env: process.env })).stdout);
  tarball = join(home, packed.filename);
  cpSync(fixture("tiny"), join(project, "tiny"), { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(join(project, "data.jsonl"), JSON.stringify(document));
  await run("npm", ["install", "--ignore-scripts", "--no-audit", tarball]);
});

test.after.always(() => rmSync(home, { recursive: true, force: true }));

test("it holds what users need and no more, and passes publint", async (t) => {
  const tops = new Set(packed.files.map(({ path }) => path.split("/")[0]));
  t.deepEqual([...tops].sort(), [
    "CHANGELOG.md",
    "CMakeLists.txt",
    "LICENSE",
    "README.md",
    "binding",
    "dist",
    "docs",
    "examples",
    "package.json",
    "prebuilds",
  ]);
  const bytes = new Uint8Array(readFileSync(tarball));
  t.deepEqual(
    (await publint({ pack: { tarball: bytes.buffer }, strict: true, level: "warning" })).messages,
    [],
  );
});

test("with no compiler, four first uses at once share one addon, and write nothing where the package is", async (t) => {
  // The super-user may write anyway, so the files' times are compared too.
  const installed = join(project, "node_modules/sumscope");
  const times = () => everythingIn(installed).map((path) => `${path} ${statSync(path).mtimeMs}`);
  const setMode = (mode) => everythingIn(installed).forEach((path) => chmodSync(path, mode));
  const before = times();
  setMode(0o555);
  t.teardown(() => setMode(0o755));

  const bare = { env: await withoutCompiler() };
  const results = await Promise.all([1, 2, 3, 4].map(() => run("node_modules/.bin/sumscope", FLAGS, bare)));
  t.deepEqual(results.map(modesIn), Array(4).fill(MODES));
  t.is(readdirSync(cache).filter((name) => /^addon-[^.]*$/.test(name)).length, 1);
  t.deepEqual(times(), before);
});

test("the library works from a module, from CommonJS and from a worker thread", async (t) => {
  const job = `open({ model: "tiny/summarizer", lm: "tiny/lm" })
    .then((scope) => scope.explain(${JSON.stringify(document)}))
    .then((record) => console.log(JSON.stringify(record)));`;
  const scripts = {
    "module.js": `import { open } from "sumscope"; ${job}`,
    "common.cjs": `const { open } = require("sumscope"); ${job}`,
    "worker.js": `import { Worker } from "node:worker_threads"; new Worker("./module.js");`,
  };
  for (const [name, code] of Object.entries(scripts)) {
    writeFileSync(join(project, name), code);
    t.is(modesIn(await run(process.execPath, [name])), MODES, name);
  }
});

test("it works from a bundle that leaves it external", async (t) => {
  const flags = [
    "--bundle",
    "--platform=node",
    "--format=esm",
    "--external:sumscope",
    "--outfile=out/bundle.js",
  ];
  await run(resolve("node_modules/.bin/esbuild"), ["module.js", ...flags]);
  t.is(modesIn(await run(process.execPath, ["out/bundle.js"])), MODES);
});

test("its types work in a strict project", async (t) => {
  const code = `
    import { type Method, type Mode, open, review } from "sumscope";
    const flat: Method = { name: "flat", attribute: (s) => s.decisions.map(() => s.source.tokens.map(() => 0)) };
    await using scope = await open({ methods: ["occlusion", flat] });
    const record = await scope.explain({ text: "It rained." });
    export const found: [Mode, number][] = record.decisions.map(({ mode }) => [mode, review(record).length]);
    // @ts-expect-error: were the types lost, this would pass
    await open({ dtype: "int4" });`;
  writeFileSync(join(project, "consumer.ts"), code);
  const flags = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--types",
    "node",
    "--typeRoots",
    resolve("node_modules/@types"),
  ];
  const { stdout } = await run(resolve("node_modules/.bin/tsc"), [...flags, "consumer.ts"]).catch(
    (error) => error,
  );
  t.is(stdout, "");
});

test("installed globally and without the optional packages, the command writes a report and serves the page", async (t) => {
  await run("npm", ["install", "--global", "--prefix", prefix, "--omit=optional", "--no-audit", tarball]);
  const command = join(prefix, "bin/sumscope");
  const explained = await run(command, FLAGS);
  t.is(modesIn(explained), MODES);
  writeFileSync(join(project, "records.jsonl"), explained.stdout);
  await run(command, ["report", "records.jsonl", "--out", "report.html"]);
  t.regex(readFileSync(join(project, "report.html"), "utf8"), /^<!doctype html>/i);

  const server = spawn(command, ["serve", "--port", "0", "--model", "tiny/summarizer", "--lm", "tiny/lm"], {
    cwd: project,
    env,
  });
  t.teardown(() => server.kill());
  const url = String(await once(server.stdout, "data")).trim();
  t.regex(await (await fetch(url)).text(), /<script>[^]*live\/start/);
  t.is((await (await fetch(`${url}/live/start`)).json()).articles.length, 8);
});

test("if the packed addon does not load, it is built, or the missing tools are named", async (t) => {
  const prebuild = packed.files.find(({ path }) => path.startsWith("prebuilds/")).path;
  writeFileSync(join(project, "node_modules/sumscope", prebuild), "Not for this machine.");
  for (const name of readdirSync(cache).filter((name) => name.startsWith("addon-")))
    rmSync(join(cache, name), { recursive: true });

  const { stderr } = await t.throwsAsync(
    run("node_modules/.bin/sumscope", FLAGS, { env: await withoutCompiler() }),
  );
  t.regex(stderr, /prebuilt addon does not load.*too short[^]*No C\+\+ compiler[^]*No CMake/);
  t.is(modesIn(await run("node_modules/.bin/sumscope", FLAGS)), MODES);
});
