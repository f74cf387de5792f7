// Does memory grow with the data set? Measures `run`, its resumption and `stats` on the tiny model.
// With --records, it measures `stats`, `compare`, `report` and each `export` on copies of that run's records instead.
//
//   node scripts/bench/memory.js [documents ...]                    (default: 1000 10000)
//   node scripts/bench/memory.js --records RUN [--only REGEX] [documents ...]      (default: 100 1000)
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openRecords } from "../../dist/index.js";
import { BIN } from "../../test/support/cli.js";
import { articles, MODELS, SHORT } from "../../test/support/runs.js";

const { values, positionals } = parseArgs({
  options: { records: { type: "string" }, only: { type: "string", default: "" } },
  allowPositionals: true,
});
const counts =
  positionals.length > 0 ? positionals.map(Number) : values.records ? [100, 1000] : [1000, 10_000];
const folder = mkdtempSync(join(tmpdir(), "sumscope-"));
const report = join(folder, "memory.json");

// Resident memory covers the addon too, but V8 lets garbage pile up as it sees fit. What survives a
// collection shows a leak in JavaScript long before that does.
const PROBE = `
  import { writeFileSync } from "node:fs";
  const live = [];
  let due = 0;
  setInterval(() => {
    if (process.cpuUsage().user < due) return;
    const before = process.cpuUsage().user;
    gc();
    // Collecting takes a twentieth of the time at most, even on a busy machine.
    due = before + 20 * (process.cpuUsage().user - before);
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    live.push(heapUsed + arrayBuffers);
  }, 250).unref();
  process.on("exit", () =>
    writeFileSync(${JSON.stringify(report)}, JSON.stringify({ usage: process.resourceUsage(), live })),
  );`;

const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

function measure(args) {
  const flags = ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(PROBE)}`];
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [...flags, BIN, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const { usage, live } = JSON.parse(readFileSync(report, "utf8"));
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  // A leak is largest at the end.
  const last = live.slice(-Math.ceil(live.length / 10)).sort((a, b) => a - b);
  return {
    "peak resident MB": megabytes(usage.maxRSS * 1024),
    "peak live MB": megabytes(Math.max(...live)),
    "final live MB": megabytes(last[Math.floor(last.length / 2)]),
    seconds,
    "CPU seconds": Number(((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1)),
    wrote: stderr.match(/articles of \d+|(?<=Wrote )[\d,]+ \w+/)?.[0] ?? "",
  };
}

function measureRun(documents) {
  const [data, out] = [join(folder, `${documents}.jsonl`), join(folder, `${documents}`)];
  writeFileSync(
    data,
    articles(documents)
      .map((row) => `${JSON.stringify(row)}\n`)
      .join(""),
  );
  const run = ["run", data, "--out", out, ...MODELS, ...SHORT, "--method", "attention", "--decisions", "all"];
  return Object.entries({ run, "run, all done": run, stats: ["stats", out, "--json"] }).map(
    ([command, args]) => ({
      command,
      documents,
      ...measure(args),
      "records MB": megabytes(statSync(join(out, "records.jsonl")).size),
    }),
  );
}

function measureReaders(originals, documents) {
  const [path, other] = ["first", "second"].map((name) => join(folder, `${name}-${documents}.jsonl`));
  const lineOf = (i) => `${JSON.stringify({ ...originals[i % originals.length], id: `d${i}` })}\n`;
  for (let i = 0; i < documents; i++) {
    appendFileSync(path, lineOf(i));
    // A run stores documents as they end, so two runs differ in order. Backwards is the worst case.
    appendFileSync(other, lineOf(documents - 1 - i));
  }
  const exports = ["decisions", "spans", "sentences", "words --top 5", "words", "scores"].flatMap((table) =>
    ["csv", "parquet"].map((format) => [`export --table ${table}`, format]),
  );
  const commands = [["stats"], ["compare"], ["report", "html"], ...exports].filter((words) =>
    words.join(" ").match(values.only),
  );
  return commands.map(([command, format]) => {
    const out = join(folder, `out.${format}`);
    const runs = command === "compare" ? [path, other] : [path];
    const measured = measure([...command.split(" "), ...runs, ...(format ? ["--out", out] : [])]);
    const size = format ? megabytes(statSync(out).size) : 0;
    rmSync(out, { force: true });
    console.error(documents, command, format ?? "", JSON.stringify(measured));
    return { command: `${command} ${format ?? ""}`, documents, ...measured, "file MB": size };
  });
}

try {
  const originals = [];
  if (values.records)
    for await (const record of (await openRecords(values.records)).records()) originals.push(record);
  const rows = counts.flatMap((documents) =>
    values.records ? measureReaders(originals, documents) : measureRun(documents),
  );
  console.log(`${cpus()[0].model}, Node ${process.version}`);
  console.table(rows.sort((a, b) => a.command.localeCompare(b.command)));
} finally {
  rmSync(folder, { recursive: true });
}
