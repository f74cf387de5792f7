import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parse } from "csv-parse/sync";
import { sumscope } from "../support/cli.js";
import { writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";
import { OTHER, TINY } from "../support/tiny.js";

const SUMMARY = "The bridge over the river was closed on Monday after a crack";

test("the studies read an unfinished run, and say what it lacks", async (t) => {
  const folder = scratch(t);
  const texts = [
    "Rain fell. The bridge shut.",
    "Not in this shard.",
    " ",
    "Nor this.",
    "A crack grew. It shut.",
  ];
  const data = writeLines(
    folder,
    "data.jsonl",
    texts.map((text) => ({ text, summary: SUMMARY })),
  );
  const [run, csv] = [join(folder, "run"), join(folder, "out.csv")];
  const models = ["--model", TINY.model, "--lm", TINY.lm, "--other", OTHER, "--threads", "1"];
  const flags = "--shard 0/2 --summary-field summary --method lead --decisions 0,1 --evaluate --fusion";
  await sumscope(["run", data, "--out", run, ...models, ...flags.split(" ")]);

  const [text, json, exported, overlap, bigrams] = await Promise.all([
    sumscope(["stats", run]),
    sumscope(["stats", run, "--json"]),
    sumscope(["export", run, "--out", csv]),
    sumscope(["overlap", run, "--corpus", "-", "--json"], { input: SUMMARY }),
    sumscope(["bigrams", run, "--corpus", data, "--json"]),
  ]);
  for (const { status, stderr } of [text, json, exported, overlap, bigrams]) {
    t.is(status, 0);
    t.regex(stderr, /1 set aside, 2 missing, shard 1\/2 never started/);
  }
  t.regex(text.stdout, /Set aside, .*line 3/);
  const stats = JSON.parse(json.stdout);
  t.like(stats, {
    status: { done: 2, failed: 1, missing: 2, missingShards: ["1/2"] },
    agreement: { of: stats.decisions },
    evaluation: {
      methods: [{ method: "lead", decisions: 4, documents: 2 }],
      costs: { ablation: { documents: 2 } },
    },
  });
  const rows = parse(readFileSync(csv), { columns: true, bom: true });
  t.is(rows.map(({ token }) => token).join(""), SUMMARY.repeat(2));
  t.true(rows.every((row) => row.probability_other !== "" && row.fused !== undefined));
  t.like(JSON.parse(overlap.stdout).corpora, [{ found: { count: 2, of: 2 } }]);
  t.like(JSON.parse(bigrams.stdout), { decisions: stats.regions.FT.count, corpora: [{ summaries: 5 }] });
});
