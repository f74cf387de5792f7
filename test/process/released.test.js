// What version 0.1 promised, as far as it needs no real weights. test/real/released.test.js has the rest.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import * as library from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { sumscope } from "../support/cli.js";
import { valuesIn } from "../support/runs.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture } from "../support/tiny.js";

const read = (name) => readFileSync(fixture(`released/${name}`), "utf8").trim();
const RUN = fixture("released/format-1/run");

test("every export is there", (t) => {
  t.deepEqual(
    read("exports.txt")
      .split("\n")
      .filter((name) => !library[name]),
    [],
  );
});

test("every flag is there", async (t) => {
  const flags = read("flags.txt")
    .split("\n")
    .map((line) => line.split(/ (?=--)/));
  for (const command of new Set(flags.map(([command]) => command))) {
    const { stdout } = await sumscope([...command.split(" "), "--help"]);
    const listed = stdout.match(/(?<=^ +(-\w, )?)--[\w-]+/gm);
    t.deepEqual(
      flags.filter(([own, flag]) => own === command && !listed.includes(flag)),
      [],
    );
  }
});

test("a format 1 folder opens whole, with the statistics that it had", async (t) => {
  const records = await collect((await library.openRecords(RUN)).records());
  t.deepEqual(records, valuesIn(RUN, "records"));
  near(
    t,
    JSON.parse((await sumscope(["stats", RUN, "--json"])).stdout),
    JSON.parse(read("format-1/stats.json")),
    1e-9,
  );
  for (const [command, out] of [
    ["report", "page.html"],
    ["export", "table.csv"],
  ]) {
    t.is((await sumscope([command, RUN, "--out", join(scratch(t), out)])).status, 0);
  }
});
