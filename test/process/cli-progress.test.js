import { join } from "node:path";
import test from "ava";
import { BIN, node } from "../support/cli.js";
import { writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";
import { SLOW } from "../support/service.js";
import { TINY_FLAGS } from "../support/tiny.js";

/** The log's first line comes after 3 s, and then one every 30 s. Here they come at once. */
const HURRY = `
  const real = globalThis.setTimeout;
  globalThis.setTimeout = (work, ms, ...rest) => real(work, ms === 3000 || ms === 30000 ? 20 : ms, ...rest);`;

for (const isTTY of [false, true]) {
  test(`a run of one long document shows its stage ${isTTY ? "on a terminal" : "in a log"}`, async (t) => {
    const folder = scratch(t);
    const data = writeLines(folder, "data.jsonl", [{ text: SLOW.text }]);
    const preload = `data:text/javascript,${encodeURIComponent(`${HURRY} process.stderr.isTTY = ${isTTY};`)}`;
    const flags = ["--summary", SLOW.summary, "--method", "occlusion", "--decisions", "all", ...TINY_FLAGS];
    const { status, stderr } = await node([
      "--import",
      preload,
      BIN,
      "run",
      data,
      "--out",
      join(folder, "run"),
      ...flags,
    ]);
    t.is(status, 0, stderr);
    t.regex(stderr, /0\/1 documents; occlusion \d+%/);
    t.is(stderr.includes("░"), isTTY);
  });
}
