// Does memory grow with the data set? Measures `run`, its resumption and `stats` on the tiny model.
//
//   node scripts/bench/memory.js [documents ...]      (default: 1000 10000)
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { BIN } from "../../test/support/cli.js";
import { articles, MODELS, SHORT } from "../../test/support/runs.js";

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000];
const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
const report = join(folder, "memory.json");

// Resident memory covers the addon too, but V8 lets garbage pile up as it sees fit. What survives a
// collection shows a leak in JavaScript long before that does.
const PROBE = `
  import { writeFileSync } from "node:fs";
  const live = [];
  setInterval(() => {
    gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    live.push(heapUsed + arrayBuffers);
  }, 250).unref();
  process.on("exit", () =>
    writeFileSync(${JSON.stringify(report)}, JSON.stringify({ resident: process.resourceUsage().maxRSS * 1024, live })),
  );`;

const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

function measure(args) {
  const flags = ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(PROBE)}`];
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [...flags, BIN, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const { resident, live } = JSON.parse(readFileSync(report, "utf8"));
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  // A leak is largest at the end.
  const last = live.slice(-Math.ceil(live.length / 10)).sort((a, b) => a - b);
  return {
    "peak resident MB": megabytes(resident),
    "peak live MB": megabytes(Math.max(...live)),
    "final live MB": megabytes(last[Math.floor(last.length / 2)]),
    seconds,
  };
}

try {
  const rows = counts.flatMap((documents) => {
    const [data, out] = [join(folder, `${documents}.jsonl`), join(folder, `${documents}`)];
    writeFileSync(
      data,
      articles(documents)
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(""),
    );
    const run = [
      "run",
      data,
      "--out",
      out,
      ...MODELS,
      ...SHORT,
      "--method",
      "attention",
      "--decisions",
      "all",
    ];
    return Object.entries({ run, "run, all done": run, stats: ["stats", out, "--json"] }).map(
      ([command, args]) => ({
        command,
        documents,
        ...measure(args),
        "records MB": megabytes(statSync(join(out, "records.jsonl")).size),
      }),
    );
  });
  console.log(`${cpus()[0].model}, Node ${process.version}`);
  console.table(rows.sort((a, b) => a.command.localeCompare(b.command)));
} finally {
  rmSync(folder, { recursive: true });
}
