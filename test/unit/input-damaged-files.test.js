// A damaged file is read, or refused with a code and by name. It never crashes a reader.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import test from "ava";
import fc from "fast-check";
import {
  exportDecisions,
  gatherStats,
  openRecords,
  readDocuments,
  readScores,
  review,
  SumscopeError,
  writeReport,
} from "../../dist/index.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { invent, SETTINGS } from "../support/invented.js";
import { curvesWith } from "../support/made-records.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { fixture } from "../support/tiny.js";

/** Cuts the bytes short, or overwrites, drops or repeats a few. */
function damaged(content) {
  const bytes = Buffer.from(content);
  const place = fc.noBias(fc.nat(bytes.length - 1));
  const splice = (at, dropped, ...added) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + dropped)]);
  return fc.oneof(
    place.map((at) => bytes.subarray(0, at)),
    fc
      .tuple(place, fc.uint8Array({ minLength: 1, maxLength: 4 }))
      .map(([at, junk]) => splice(at, junk.length, ...junk)),
    fc.tuple(place, fc.nat(40)).map(([at, count]) => splice(at, count)),
    fc.tuple(place, fc.nat(40)).map(([at, count]) => splice(at, 0, ...bytes.subarray(at, at + count))),
  );
}

/** Writes each content to `path`, and reads it. Some must be refused, or the damage would prove nothing. */
async function survives(t, path, contents, read, numRuns = 120) {
  let refused = 0;
  const property = fc.asyncProperty(contents, async (content) => {
    writeFileSync(path, content);
    await read(path).catch((error) => {
      if (!(error instanceof SumscopeError && error.message.includes(dirname(path)))) throw error;
      refused++;
    });
  });
  await fc.assert(property, { seed: 1, numRuns, endOnFailure: true, includeErrorInReport: true });
  t.true(refused > 0);
}

const ROWS = [1, 2, 3].map((id) => ({ id, text: `Seán paid £${id}. "It was fine," he said.` }));
const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const DATA_SETS = {
  "a.jsonl": jsonLines(ROWS),
  "a.json": JSON.stringify(ROWS, null, 1),
  "a.csv": `id,text\n${ROWS.map(({ id, text }) => `${id},"${text.replaceAll('"', '""')}"\n`).join("")}`,
  "a.jsonl.gz": gzipSync(jsonLines(ROWS)),
  "a.story": `${ROWS[0].text}\n\n@highlight\n\nSeán paid\n`,
  "a.summary": `[SN]TITLE[SN]\nPaid\n\n[SN]FIRST-SENTENCE[SN]\nSeán paid.\n\n[SN]RESTBODY[SN]\n${ROWS[0].text}\n`,
  "a.parquet": readFileSync(fixture("formats/pyarrow-zstd.parquet")),
};

for (const [name, content] of Object.entries(DATA_SETS)) {
  test(`a data set in ${name}`, (t) =>
    survives(
      t,
      join(scratch(t), name),
      damaged(content),
      (path) => collect(readDocuments(path)),
      name.endsWith("parquet") ? 25 : 200,
    ));
}

test("a Parquet page that sends the decoder into a loop", async (t) => {
  const message = /looping\.parquet: it is damaged/;
  await t.throwsAsync(collect(readDocuments(fixture("formats/looping.parquet"))), {
    code: "INVALID_INPUT",
    message,
  });
});

test("outside scores", (t) =>
  survives(
    t,
    join(scratch(t), "scores.jsonl"),
    damaged(jsonLines([0, 1].map((decision) => ({ id: "a", decision, scores: [1, null] })))),
    readScores,
  ));

const settings = { ...SETTINGS, methods: ["occlusion"], evaluate: true, fusion: true };
const RECORD = invent({
  id: "a",
  settings,
  sentences: ["Ann won|.", "It rained|."],
  summary: "Ann won 3|.",
  decisions: {
    0: { mode: "PT" },
    1: {
      hard: true,
      pair: { sentences: [0, 1], probability: 0.9, fused: true },
      attribution: { occlusion: [1, 2, 0, 0, 0, 0] },
      sentenceAttribution: { occlusion: [1, 0] },
      evaluation: { occlusion: curvesWith(1) },
    },
  },
});

async function useRecords(folder, path) {
  const set = await openRecords(path);
  for await (const record of set.records()) {
    renderExplanation(record, { colour: false, width: 80 });
    review(record);
  }
  await gatherStats(set.records(), { costs: set.costs() });
  await set.status();
  await exportDecisions(set, join(folder, "out.csv"));
}

const RUN = {
  "run.json": JSON.stringify({ format: 1, id: "run", settings, shards: 1, rows: 2, whole: true }),
  "records.jsonl": jsonLines([RECORD]),
  "costs.jsonl": jsonLines([{ id: "a", costs: { probing: { seconds: 1, passes: 2, gflop: 3 } } }]),
  "failures.jsonl": jsonLines([{ position: 1, file: "data", reason: "The text is blank." }]),
};

// Damaged costs are passed over, which store-records.test.js checks.
for (const name of Object.keys(RUN).filter((name) => name !== "costs.jsonl")) {
  test(`a run folder's ${name}`, (t) => {
    const folder = scratch(t);
    for (const [file, content] of Object.entries(RUN)) writeFileSync(join(folder, file), content);
    return survives(t, join(folder, name), damaged(RUN[name]), () => useRecords(folder, folder));
  });
}

function pathsIn(value) {
  if (typeof value !== "object") return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

test("a record that is still JSON, with any one value changed", (t) => {
  const folder = scratch(t);
  const edit = fc.tuple(
    fc.noBias(fc.constantFrom(...pathsIn(RECORD))),
    fc.constantFrom(0, 1, 1e9, -1, "", [], {}, null, undefined),
  );
  const edited = edit.map(([path, value]) => {
    const record = structuredClone(RECORD);
    path.slice(0, -1).reduce((part, key) => part[key], record)[path.at(-1)] = value;
    return jsonLines([record]);
  });
  const read = (path) =>
    useRecords(folder, path).then(() => writeReport([path], { out: join(folder, "out.html") }));
  return survives(t, join(folder, "records.jsonl"), edited, read, 600);
});
