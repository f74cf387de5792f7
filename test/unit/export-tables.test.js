// The tables of words and of scores. The expected values are worked by hand.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parse } from "csv-parse/sync";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { exportTable } from "../../dist/index.js";
import { sumscope } from "../support/cli.js";
import { invent } from "../support/invented.js";
import { writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";

// The source's words are "Thierry", "left", "He", "left" and ".". Both texts have a blank token, as T5 writes.
const RECORD = invent({
  id: "a",
  settings: { methods: ["guided-occlusion", "sentence-occlusion"], foil: "Mathieu" },
  sentences: ["Thi|erry left", "He |left|."],
  summary: "So |Thierry left|,",
  decisions: {
    1: {
      attribution: {
        "guided-occlusion": [1, 2, 0, null, 0.25, 0.25, -1],
        "sentence-occlusion": [4, 4, 4, 1, 1, 1, 1],
      },
      residual: { "guided-occlusion": 0.5 },
      unconverged: ["guided-occlusion"],
    },
    2: {
      attribution: { "guided-occlusion": [0.5, 0, 0.125, null, 0, 0, 0] },
      residual: { "guided-occlusion": 0 },
      foil: { id: 7, text: "Math", probability: 0.25, logProbability: -1.5 },
    },
  },
});

async function rowsOf(t, options, { records = [RECORD], format = "parquet" } = {}) {
  const path = join(scratch(t), `table.${format}`);
  const written = await exportTable([{ settings: RECORD.settings, records: () => records }], path, options);
  const rows =
    format === "csv"
      ? parse(readFileSync(path), { columns: true, bom: true })
      : await parquetReadObjects({ file: await asyncBufferFromFile(path) });
  t.is(rows.length, written);
  return rows;
}
const cells = (rows, ...names) => rows.map((row) => names.map((name) => row[name]).join(" "));

test("the table of words has a row for each pair of words that a method scored", async (t) => {
  const rows = await rowsOf(t, { table: "words" });
  t.deepEqual(
    cells(rows, "source_word_index", "source_word", "sentence", "score", "score_kind", "scored_tokens"),
    [
      "0 Thierry 0 3.5 additive 2",
      "1 left 0 0.125 additive 2",
      "3 left 1 0.5 additive 2",
      "4 . 1 -1 additive 2",
      "0 Thierry 0 4 sentences 1",
      "1 left 0 4 sentences 1",
      "2 He 1 1 sentences 1",
      "3 left 1 1 sentences 1",
      "4 . 1 1 sentences 1",
    ],
  );
  // 2 ln 0.9 = -0.210721
  t.like(rows[0], {
    word_index: 1,
    word: "Thierry",
    tokens: 2,
    log_probability: -0.210721,
    in_source: true,
    start: 2,
    end: 10,
  });
});

test("--top keeps each word's best, and is refused where it means nothing", async (t) => {
  const folder = scratch(t);
  const [records, out] = [writeLines(folder, "r.jsonl", [RECORD]), join(folder, "words.csv")];
  await sumscope(["export", records, "--table", "words", "--top", "2", "--out", out]);
  const rows = parse(readFileSync(out), { columns: true, bom: true });
  t.deepEqual(cells(rows, "source_word_index", "score"), ["0 3.5", "3 0.5", "0 4", "1 4"]);

  for (const options of [{ table: "words", top: 0 }, { table: "words", top: 1.5 }, { top: 1 }])
    await t.throwsAsync(rowsOf(t, options), { code: "INVALID_OPTION", message: /"top"/ });
  const bare = { settings: { ...RECORD.settings, methods: [] }, records: () => [] };
  await t.throwsAsync(exportTable([bare], out, { table: "words" }), { message: /--method/ });
});

test("a token's row has its word's index, which tells repeats apart, and a blank token has its word", async (t) => {
  const scores = (await rowsOf(t, { table: "scores" })).filter(
    ({ decision, method }) => decision === 1 && method === "sentence-occlusion",
  );
  t.deepEqual(cells(scores, "source_word_index", "source_word"), [
    "0 Thierry",
    "0 Thierry",
    "1 left",
    "2 He",
    "3 left",
    "3 left",
    "4 ",
  ]);
  t.like(scores[0], { token: " ", word: "Thierry", word_index: 1, in_source: true, score_kind: "sentences" });
  t.deepEqual(cells(await rowsOf(t, {}), "word_index", "word"), [
    "0 So",
    "1 Thierry",
    "1 Thierry",
    "2 left",
    "3 ",
  ]);
});

test("any method's residual is exported, and a method of sentences has no best token", async (t) => {
  const rows = await rowsOf(t, {});
  t.deepEqual(cells(rows.slice(0, 3), "guided-occlusion_residual", "guided-occlusion_unconverged"), [
    " ",
    "0.5 true",
    "0 false",
  ]);
  t.like(rows[1], {
    "guided-occlusion_best_token": "erry",
    "sentence-occlusion_best_token": null,
    "sentence-occlusion_best_score": 4,
  });
});

test("a foil has its probability, where there is one", async (t) => {
  const rows = (await rowsOf(t, {})).slice(2, 4);
  t.deepEqual(cells(rows, "foil", "foil_probability", "foil_log_probability"), ["Math 0.25 -1.5", "  "]);
});

const copies = 250;
for (const format of ["csv", "parquet"]) {
  test(`${format}: no row is lost or doubled between blocks, and no records give an empty table`, async (t) => {
    const records = Array.from({ length: copies }, (_, i) => ({ ...RECORD, id: `d${i}` }));
    const ids = (await rowsOf(t, { table: "words" }, { records, format })).map(({ id }) => id);
    t.true(ids.length === 9 * copies && ids.every((id, row) => id === `d${Math.floor(row / 9)}`));
    t.deepEqual(await rowsOf(t, { table: "words" }, { records: [], format }), []);
  });
}
