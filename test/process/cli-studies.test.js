import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parse } from "csv-parse/sync";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { sumscope } from "../support/cli.js";
import { curvesWith, madeRecord, writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";

const EVALUATED = { methods: ["s+occlusion"], evaluate: true };
const MATCH = {
  text: " match",
  attribution: { "s+occlusion": [null, null, null, -3, -2, -2, -2, -2, -0.5, -0.5] },
  sentenceAttribution: { "s+occlusion": [-1, 2] },
  evaluation: { "s+occlusion": curvesWith(-1.5) },
};
const RECORDS = [
  madeRecord("=1+1", ["The", MATCH], EVALUATED),
  madeRecord(
    "b",
    [
      { text: "-", mode: "LM" },
      { text: ' "北京",\n', mode: "PT" },
    ],
    EVALUATED,
  ),
];

test("stats pools files and prints them three ways", async (t) => {
  const folder = scratch(t);
  const paths = RECORDS.map((record, i) => writeLines(folder, `${i}.jsonl`, [record]));
  const [text, json, latex] = await Promise.all(
    [[], ["--json"], ["--latex"]].map((flags) => sumscope(["stats", ...paths, ...flags])),
  );
  t.like(text, { status: 0, stderr: "" });
  t.regex(text.stdout, /CTX +2 +50\.0% +0\.0% to 100\.0% +DET 50\.0%, NOUN 50\.0%/);
  t.regex(text.stdout, /PT and FT compare with some\/language-model\.[^]*stand-in/);
  t.regex(text.stdout, /s\+occlusion +1\.00( +-0\.50){5} +-1\.50 +n\/a/);
  t.like(JSON.parse(json.stdout), {
    status: { done: 2, missing: 0 },
    decisions: 4,
    regions: { PT: { share: 0.25 } },
  });
  t.true(latex.stdout.includes("CTX & 2 & 50.0\\% &"));
  t.is((await sumscope(["stats", ...paths, "--json", "--latex"])).status, 2);
});

test("stats says when a record is missing, and pools no other settings", async (t) => {
  const folder = scratch(t);
  const torn = await sumscope(["stats", "-", "--latex"], {
    input: `${JSON.stringify(RECORDS[0])}\n{"format":1,"id`,
  });
  t.regex(torn.stderr, /warning: .*1 missing/);
  const warm = writeLines(folder, "warm.jsonl", [madeRecord("c", ["A"], { ...EVALUATED, temperature: 1 })]);
  const refused = await sumscope(["stats", writeLines(folder, "cool.jsonl", RECORDS), warm]);
  t.like(refused, { status: 1, stdout: "" });
  t.regex(refused.stderr, /temperature/);
});

test("export keeps formulas as text in CSV, and every cell exact in Parquet", async (t) => {
  const folder = scratch(t);
  const [records, csv, parquet] = [
    writeLines(folder, "r.jsonl", RECORDS),
    join(folder, "a.CSV"),
    join(folder, "a.parquet"),
  ];
  for (const out of [csv, parquet]) t.is((await sumscope(["export", records, "--out", out])).status, 0);

  t.like(parse(readFileSync(csv), { columns: true, bom: true }), [
    {
      id: "'=1+1",
      decision: "0",
      hard: "false",
      log_probability_full: "-0.25",
      "s+occlusion_best_token": "",
    },
    { token: " match", "s+occlusion_delta_rm_tok": "-1.5" },
    { token: "'-" },
    { token: ' "北京",\n' },
  ]);
  t.like(await parquetReadObjects({ file: await asyncBufferFromFile(parquet) }), [
    { id: "=1+1", hard: false, "s+occlusion_best_score": null },
    {
      decision: 1,
      pos: "NOUN",
      best_sentence: 1,
      max_p_sent: 0.8,
      top_token_lm: " the",
      "s+occlusion_best_position": 8,
      "s+occlusion_best_token": " match",
      "s+occlusion_best_score": -0.5,
      "s+occlusion_best_sentence": 1,
    },
    { token: "-", mode: "LM" },
    { token: ' "北京",\n' },
  ]);
});

test("an export that fails leaves the earlier file, and no draft", async (t) => {
  const folder = scratch(t);
  const damaged = writeLines(folder, "r.jsonl", [RECORDS[0], "{}", RECORDS[1]]);
  for (const out of ["a.csv", "a.parquet"].map((name) => join(folder, name))) {
    writeFileSync(out, "earlier");
    t.regex((await sumscope(["export", damaged, "--out", out, "--force"])).stderr, /^error: .*line 2/);
    t.is(readFileSync(out, "utf8"), "earlier");
  }
  t.is((await sumscope(["export", damaged, "--out", join(folder, "a.xlsx")])).status, 2);
  t.deepEqual(readdirSync(folder).sort(), ["a.csv", "a.parquet", "r.jsonl"]);
});

const SUMMARY = "The bridge over the River Tweed was closed on Monday after a crack was found";

test("overlap reads named corpora, their parts and standard input, and shows the passage", async (t) => {
  const folder = scratch(t);
  const summaries = writeLines(folder, "test.jsonl", [
    { id: "tweed", article: "Not this.", highlights: SUMMARY },
    { id: "short", article: SUMMARY, highlights: "Too short." },
  ]);
  const first = writeLines(folder, "1.txt", ["Nothing here."]);
  const second = writeLines(folder, "2.jsonl", [
    { id: "page\x1b[2J", text: `News: ${SUMMARY.toUpperCase()}.` },
  ]);
  const args = [
    "overlap",
    summaries,
    "--corpus",
    `web=${first}`,
    "--corpus",
    `web=${second}`,
    "--corpus",
    "-",
  ];
  const [text, json] = await Promise.all(
    [args, [...args, "--json"]].map((all) => sumscope(all, { input: "Rain.\n" })),
  );
  t.like(JSON.parse(json.stdout), {
    summaries: 2,
    tooShort: 1,
    corpora: [
      { name: "web", documents: 2, found: { share: 0.5 }, matches: [{ id: "tweed", shared: 9, grams: 9 }] },
      { name: "standard input", documents: 1, found: { count: 0 } },
    ],
  });
  t.true(text.stdout.includes(`passage  ${SUMMARY.toUpperCase()}`));
  t.false(text.stdout.includes("\x1b"));
});

test("overlap reads the summaries of records", async (t) => {
  const folder = scratch(t);
  const records = writeLines(folder, "r.jsonl", [madeRecord("tweed", [SUMMARY])]);
  const { stdout } = await sumscope(["overlap", records, "--corpus", "-", "--json"], { input: SUMMARY });
  t.like(JSON.parse(stdout).corpora, [{ matches: [{ id: "tweed" }] }]);
});

test("overlap names a bad row and reads on, and checks its paths before it starts", async (t) => {
  const folder = scratch(t);
  const summaries = writeLines(folder, "split=test.txt", [SUMMARY]);
  const corpus = writeLines(folder, "web.jsonl", [{ text: "Rain." }, "{oops", { text: SUMMARY }]);
  const result = await sumscope(["overlap", summaries, "--corpus", corpus, "--corpus", summaries, "--json"]);
  t.is(result.status, 1);
  t.regex(result.stderr, /web\.jsonl.*line 2/);
  t.like(JSON.parse(result.stdout).corpora, [
    { found: { count: 1 } },
    { name: summaries, found: { count: 1 } },
  ]);

  const typo = await sumscope([
    "overlap",
    summaries,
    "--corpus",
    corpus,
    "--corpus",
    join(folder, "nowhere"),
  ]);
  t.regex(typo.stderr, /^error: Cannot read .*nowhere.*\n$/);
  t.is((await sumscope(["overlap", "-", "--corpus", "-"])).status, 2);
});

test("compare takes any number of runs, and gives a table, LaTeX, JSON and a figure", async (t) => {
  const folder = scratch(t);
  const runs = [0, 1, 2].map((known) => {
    const tokens = ["a", " b", " c", " d"].map((text, i) => ({ text, mode: i < known ? "LM" : "CTX" }));
    return writeLines(folder, `step${known}.jsonl`, [madeRecord("a", tokens, { temperature: 1 + known })]);
  });
  const compare = (...flags) => sumscope(["compare", ...runs, ...flags]);
  const figure = join(folder, "curve.svg");
  const [table, latex, json, few] = await Promise.all([
    compare("--labels", "0,100,<b>", "--figure", join(folder, "named.svg")),
    compare("--latex"),
    compare("--json", "--labels", "0,100,1000", "--figure", figure),
    compare("--labels", "a,b"),
  ]);
  t.regex(table.stdout, /100 +25\.0 .* 75\.0[^]*last minus first +50\.0[^]*settings: temperature/);
  t.true(readFileSync(join(folder, "named.svg"), "utf8").includes(">&lt;b&gt;<"));
  t.regex(latex.stdout, /step2 & 50\.0/);
  t.like(JSON.parse(json.stdout).runs[1], { label: "100", shares: { LM: { share: 0.25, interval: null } } });
  t.like(few, { status: 2, stdout: "" });
  t.regex(few.stderr, /each of the 3 runs/);

  // The labels are numbers, so the second run stands a tenth of the way along.
  const dots = /translate\(([\d.]+),[\d.]+\)[^>]*><title>CTX in/g;
  const [start, middle, end] = Array.from(readFileSync(figure, "utf8").matchAll(dots), ([, x]) => Number(x));
  t.true(Math.abs((middle - start) / (end - start) - 0.1) < 0.01);
});

test("the table of documents has one row for each, with figures to filter by", async (t) => {
  const folder = scratch(t);
  const gain = (full, empty) => ({ logProbability: { full, empty, lm: -4 } });
  const tokens = ["Welbeck", " beat", " Leeds", " by", " 14", " last", " week"].map((text, i) => ({
    text,
    mode: i === 3 ? "LM" : "CTX",
    ...(i === 0 ? gain(-1, -8) : gain(-2, -2)),
  }));
  const record = {
    ...madeRecord("a", tokens, { judge: { name: "j", revision: "1" } }),
    fields: { year: 2020 },
  };
  const cited = (support) => ({ start: 0, end: 7, text: "Welbeck", support, citations: [], spans: [] });
  record.summary.sentences = [cited(0.9), cited(0.25)];
  const out = join(folder, "documents.csv");
  await sumscope(["export", writeLines(folder, "a.jsonl", [record]), "--table", "documents", "--out", out]);
  // The source has Welbeck, but neither Leeds nor 14.
  t.like(parse(readFileSync(out), { columns: true, bom: true }), [
    {
      id: "a",
      year: "2020",
      share_lm: "0.142857",
      share_ft: "0",
      source_gain: "1",
      absent_names: "2",
      least_support: "0.25",
    },
  ]);
});
