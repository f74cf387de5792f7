/** For tests that start, watch and kill runs. */
import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { BIN } from "./cli.js";
import { TINY } from "./tiny.js";

export const MODELS = ["--model", TINY.model, "--lm", TINY.lm, "--threads", "1"];
export const SHORT = ["--min-length", "4", "--max-length", "10"];

export function articles(count) {
  const places = ["Leeds", "Cork", "Perth", "Malmö", "Lagos"];
  return Array.from({ length: count }, (_, i) => ({
    id: `doc-${i}`,
    text: `The bridge in ${places[i % 5]} shut for ${i + 2} days. ${"Rain fell all night. ".repeat(1 + (i % 3))}Nobody was hurt.`,
  }));
}

/** The whole lines of all of a folder's files of one kind, such as `records`. */
export function linesIn(folder, kind) {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(kind)) : [];
  return names.flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1));
}

export const valuesIn = (folder, kind) => linesIn(folder, kind).map((line) => JSON.parse(line));

/** Starts the command. `ended` gives its exit status, or the signal that ended it. */
export function start(t, args) {
  const child = spawn(process.execPath, [BIN, ...args], { stdio: ["ignore", "ignore", "pipe"] });
  t.teardown(() => child.kill("SIGKILL"));
  const started = { stderr: "", over: false, kill: (signal) => child.kill(signal) };
  child.stderr.setEncoding("utf8").on("data", (text) => (started.stderr += text));
  started.ended = new Promise((resolve) => child.on("close", (status, signal) => resolve(status ?? signal)));
  started.ended.then(() => (started.over = true));
  return started;
}

/** Waits for a condition, and fails if the process that should bring it about ends first. */
export async function until(condition, process) {
  while (!(await condition())) {
    if (process?.over) throw new Error(`The process ended too soon: ${process.stderr}`);
    await setTimeout(2);
  }
}

/** Asserts that two folders hold the same documents, each once, with the same records up to rounding. */
export function sameRecords(t, folder, expectedFolder) {
  const byId = (a, b) => a.id.localeCompare(b.id);
  const [found, expected] = [folder, expectedFolder].map((path) => valuesIn(path, "records").sort(byId));
  const ids = (values) => values.map(({ id }) => id);
  t.deepEqual(ids(found), ids(expected));
  t.deepEqual(ids(valuesIn(folder, "costs").sort(byId)), ids(expected));
  t.deepEqual(snapped(found, expected), expected);
}

/** Replaces each number by its counterpart where the two are close, so a failure shows only real differences. */
function snapped(value, other) {
  if (typeof value === "number")
    return Math.abs(value - other) <= 1e-4 * Math.max(1, Math.abs(other)) || value === other ? other : value;
  if (Array.isArray(value)) return value.map((item, i) => snapped(item, other?.[i]));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, snapped(item, other?.[name])]),
  );
}
