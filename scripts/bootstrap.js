// Brings a checkout up to date: installs the dependencies and compiles, each only if its inputs changed.
// It runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** @type {(path: string) => number} */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string[]} args */
function npm(...args) {
  // Standard output is kept for the command that follows.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt("package-lock.json") > changedAt("node_modules/.package-lock.json")) {
  npm("ci", "--include=dev", "--ignore-scripts");
}

const sources = readdirSync("src", { recursive: true }).map((name) => join("src", String(name)));
const builtAt = changedAt("dist/record.schema.json"); // the build's last product
if ([...sources, "tsconfig.json", "package-lock.json"].some((path) => changedAt(path) > builtAt)) {
  npm("run", "build");
}
