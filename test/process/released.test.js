// What the releases promised, as far as it needs no real weights. test/real/released.test.js has the rest.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import * as library from "../../dist/index.js";
import { near } from "../support/agreement.js";
import { sumscope } from "../support/cli.js";
import { followPage } from "../support/manual.js";
import { valuesIn } from "../support/runs.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture } from "../support/tiny.js";

const read = (name) => readFileSync(fixture(`released/${name}`), "utf8").trim();

for (const page of read("manual.md").split(/^## /m).slice(1))
  test(`the released manual's ${page.split("\n")[0]}`, (t) => followPage(t, page));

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

for (const name of ["format-1", "format-1-cited"]) {
  test(`${name} opens whole, with the statistics that it had`, async (t) => {
    const run = fixture(`released/${name}/run`);
    const records = await collect((await library.openRecords(run)).records());
    t.deepEqual(records, valuesIn(run, "records"));
    near(
      t,
      JSON.parse((await sumscope(["stats", run, "--json"])).stdout),
      JSON.parse(read(`${name}/stats.json`)),
      1e-9,
    );
    for (const [command, out] of [
      ["report", "page.html"],
      ["export", "table.csv"],
    ]) {
      t.is((await sumscope([command, run, "--out", join(scratch(t), out)])).status, 0);
    }
  });
}
