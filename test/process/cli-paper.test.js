// From a data set to a paper's tables and figures, on the tiny models.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parse } from "csv-parse/sync";
import { DOMParser } from "linkedom";
import { exportTable, openRecords, run, wordScores } from "../../dist/index.js";
import { sumscope } from "../support/cli.js";
import { writeLines } from "../support/made-records.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { DEVICE, fixture, TINY, TINY_FLAGS } from "../support/tiny.js";

const ROWS = [
  {
    id: "a",
    model: "gpt",
    year: 2021,
    text: "😀 Otters <b> returned. The site is secret.",
    summary: "😀 Otters & bees returned",
  },
  { id: "b", model: null, year: 2022, text: "The bridge closed. A ferry runs.", summary: "A ferry runs" },
];

/** A run, and the same summaries and decisions under another model with another tokenizer. */
async function twoRuns(t) {
  const folder = scratch(t);
  const [bart, t5] = ["bart", "t5"].map((name) => join(folder, name));
  const options = {
    summaryField: "summary",
    keepFields: ["model", "year"],
    methods: ["occlusion"],
    decisions: "all",
    sample: 2,
  };
  await run(writeLines(folder, "data.jsonl", ROWS), { ...TINY, ...DEVICE, ...options, out: bart });
  const model = fixture("families/t5");
  await run(bart, { ...DEVICE, model, lm: model, sameDecisions: true, out: t5 });
  return { folder, bart, t5, sets: [await openRecords(bart), await openRecords(t5)] };
}

test("a second model gets the first one's decisions, and is compared by word", async (t) => {
  const { bart, t5, sets } = await twoRuns(t);
  const [first, second] = await Promise.all(sets.map((set) => collect(set.records())));
  for (const [i, { decisions, fields }] of second.entries()) {
    const earlier = first[i].decisions.filter(({ attribution }) => attribution);
    const wanted = decisions.map(({ start, end }) =>
      earlier.some((other) => other.start < end && start < other.end),
    );
    t.deepEqual(
      decisions.map(({ attribution }) => Boolean(attribution)),
      wanted,
    );
    t.deepEqual(fields, { model: ROWS[i].model, year: ROWS[i].year });
  }
  t.regex((await sumscope(["compare", bart, t5])).stdout, /share of the words[^]*of 8 words .* changed mode/);
  t.regex((await sumscope(["compare", bart, t5, "--latex"])).stdout, /\\begin\{tabular\}/);
});

test("long tables hold several runs, the kept fields, and offsets that Python can slice with", async (t) => {
  const { folder, sets } = await twoRuns(t);
  const records = (await Promise.all(sets.map((set) => collect(set.records())))).flat();
  const sizes = {
    decisions: ({ decisions }) => decisions.length,
    scores: ({ decisions, source }) =>
      decisions.filter(({ attribution }) => attribution).length * source.tokens.length,
    words: (record) =>
      wordScores(record, "occlusion").summaryWords.flatMap(({ scores = [] }) => scores).length,
    sentences: ({ decisions, source }) => decisions.length * source.sentences.length,
    spans: ({ id }) => (id === "a" ? 3 : 2),
  };
  for (const [table, sizeOf] of Object.entries(sizes)) {
    const path = join(folder, `${table}.csv`);
    await exportTable(sets, path, { table });
    const rows = parse(readFileSync(path), { columns: true, bom: true });
    t.is(
      rows.length,
      records.reduce((sum, record) => sum + sizeOf(record), 0),
    );
    t.is(new Set(rows.map(({ model }) => model)).size, 2);
    for (const row of rows) {
      const { text, summary, year } = ROWS.find(({ id }) => id === row.id);
      t.is([...summary].slice(row.start_py, row.end_py).join(""), summary.slice(row.start, row.end));
      if (row.source_end)
        t.is(
          [...text].slice(row.source_start_py, row.source_end_py).join(""),
          text.slice(row.source_start, row.source_end),
        );
      if (/\w/.test(row.word)) t.is(row.in_source, String(row.word !== "bees"));
      t.deepEqual([row.year, row.field_model], [String(year), row.id === "a" ? "gpt" : ""]);
    }
  }
});

test("a figure has the text as text, lit by the decision's scores", async (t) => {
  const { folder, bart, sets } = await twoRuns(t);
  const out = join(folder, "figure.svg");
  async function draw(...flags) {
    const { status, stderr } = await sumscope(["figure", bart, "--out", out, ...flags]);
    t.is(status, 0, stderr);
    return new DOMParser().parseFromString(readFileSync(out, "utf8"), "image/svg+xml");
  }
  const textOf = (svg) => [...svg.querySelectorAll("text")].map(({ textContent }) => textContent).join("");
  t.regex(textOf(await draw()), /^😀Otters&beesreturned/);

  const [{ decisions }] = await collect(sets[0].records());
  const heat = await draw("--decision", String(decisions.findIndex(({ attribution }) => attribution)));
  t.regex(textOf(heat), /😀Otters<b>returned\.Thesiteissecret\.occlusion:/);
  t.is(heat.querySelectorAll('rect[fill-opacity="1.000"]').length, 3); // the strongest word, and the key's two
  t.regex((await sumscope(["figure", bart, "--out", out, "--decision", "99"])).stderr, /no decision 99/);
});

test("explain writes the page in one step, and refuses another name before it starts", async (t) => {
  const out = join(scratch(t), "page.html");
  const explain = (name) => sumscope(["explain", "-", ...TINY_FLAGS, "--out", name], { input: ROWS[1].text });
  t.is((await explain(out)).status, 0);
  t.regex(readFileSync(out, "utf8"), /^<!doctype html>/);
  t.like(await explain("records.jsonl"), { status: 2, stdout: "" });
});
