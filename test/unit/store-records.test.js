import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { tryLock, withLock } from "../../dist/files/lock.js";
import { documentDigest } from "../../dist/run/listing.js";
import { describeGaps, openRecords } from "../../dist/store/records.js";
import { SETTINGS } from "../support/invented.js";
import { madeRecord, writeLines } from "../support/made-records.js";
import { collect } from "../support/scopes.js";
import { fixture } from "../support/tiny.js";
import { scratch } from "../support/scratch.js";

const record = (id, settings) => madeRecord(id, [" Seán"], settings);

async function idsOf(set) {
  const ids = [];
  for await (const { id } of set.records()) ids.push(id);
  return ids;
}

/** A folder as docs/runs.md describes it, of six rows in three shards. */
function folderOf(t, files, manifest = {}) {
  const folder = scratch(t);
  const description = {
    format: 1,
    id: "run",
    settings: SETTINGS,
    shards: 3,
    rows: 6,
    whole: true,
    ...manifest,
  };
  writeFileSync(join(folder, "run.json"), JSON.stringify(description, null, 2));
  writeLines(
    folder,
    "rows.jsonl",
    [..."abcdef"].map((id) => ({ id, digest: id })),
  );
  for (const [name, values] of Object.entries(files)) writeLines(folder, name, values);
  return folder;
}

test("a folder of format 1 gives its records, costs and gaps", async (t) => {
  const failure = { position: 3, id: "d", file: "a.csv", line: 5, reason: "The text is blank." };
  const costs = { id: "a", costs: { ablation: { seconds: 1, passes: 2, gflop: 3 } } };
  const set = await openRecords(
    folderOf(t, {
      "records-0-of-3.jsonl": [record("a")],
      "costs-0-of-3.jsonl": [costs],
      "failures-0-of-3.jsonl": [failure],
      "records-2-of-3.jsonl": [record("c"), record("f")],
    }),
  );
  const status = await set.status();
  t.deepEqual(status, { done: 3, failed: 1, failures: [failure], missing: 2, missingShards: ["1/3"] });
  t.is(describeGaps(status), "1 set aside, 2 missing, shard 1/3 never started");
  t.deepEqual(
    [await idsOf(set), await idsOf(set)],
    [
      ["a", "c", "f"],
      ["a", "c", "f"],
    ],
  );
  t.deepEqual((await set.costs().next()).value, costs);
});

test("shards in folders of their own make one run", async (t) => {
  const shards = ["ad", "be", "cf"].map((ids, i) =>
    folderOf(t, { [`records-${i}-of-3.jsonl`]: [...ids].map((id) => record(id)) }),
  );
  t.like(await (await openRecords(shards.slice(1))).status(), {
    done: 4,
    missing: 2,
    missingShards: ["0/3"],
  });
  t.is(describeGaps(await (await openRecords(shards)).status()), undefined);
});

test("a last line that is cut, even inside a character, counts as missing", async (t) => {
  const path = writeLines(scratch(t), "records.jsonl", [record("a")]);
  const line = Buffer.from(JSON.stringify(record("b")));
  appendFileSync(path, line.subarray(0, line.indexOf("á") + 1));
  const set = await openRecords(path);
  t.deepEqual(await idsOf(set), ["a"]);
  t.like(await set.status(), { done: 1, missing: 1 });
});

test("a record is never counted twice", async (t) => {
  const folder = scratch(t);
  const [one, other] = ["one", "other"].map((name) =>
    writeLines(folder, name, [record(name), record("both")]),
  );
  t.deepEqual(await idsOf(await openRecords([one, `${folder}/./one`])), ["one", "both"]);
  await t.throwsAsync(idsOf(await openRecords([one, other])), {
    message: /other, line 2 repeats "both" of .*one, line 2/,
  });
});

test("settings pool by what they compute, and a difference is named", async (t) => {
  const folder = scratch(t);
  const pool = (settings) =>
    openRecords([writeLines(folder, "a", [record("a")]), writeLines(folder, "b", [record("b", settings)])]);
  t.deepEqual(await idsOf(await pool({ dtype: "tf32", model: { ...SETTINGS.model, name: "/moved" } })), [
    "a",
    "b",
  ]);
  const refused = (settings, message) => t.throwsAsync(pool(settings), { code: "RUN_MISMATCH", message });
  await refused({ temperature: 1 }, /temperature is 1, not 0.5/);
  await refused({ dtype: "bf16" }, /dtype is bf16, not fp32/);
  await refused({ foil: "Rome" }, /foil is Rome, not none/);
  await refused({ model: { ...SETTINGS.model, revision: "retrained" } }, /model is .*revision retrained/);

  const mixed = await openRecords(writeLines(folder, "c", [record("a"), record("b", { seed: 7 })]));
  await t.throwsAsync(idsOf(mixed), { code: "RUN_MISMATCH", message: /line 2 .*seed is 7/ });
});

test("what is not records is refused, with the cause", async (t) => {
  const folder = scratch(t);
  const refused = (path, message) => t.throwsAsync(openRecords(path), { code: "INVALID_INPUT", message });
  mkdirSync(join(folder, "empty"));
  await refused(join(folder, "empty"), /no run\.json/);
  await refused(join(folder, "absent"), /no such file/);
  await refused(writeLines(folder, "none", []), /no records/);
  await refused(writeLines(folder, "data", [{ text: "An article." }]), /line 1: It is not a record/);
  await refused(writeLines(folder, "later", [{ format: 2 }]), /format 2.*Upgrade/);
  await refused(folderOf(t, {}, { format: 2, shards: {} }), /format 2.*Upgrade/);
});

test("a record that stands twice in one file is refused", async (t) => {
  const set = await openRecords(writeLines(scratch(t), "a.jsonl", [record("a"), record("b"), record("a")]));
  await t.throwsAsync(idsOf(set), { message: /line 3 repeats "a"/ });
});

test("a damaged line of timings blocks nothing", async (t) => {
  const folder = folderOf(t, { "records-0-of-3.jsonl": [record("a")] });
  writeFileSync(join(folder, "costs-0-of-3.jsonl"), '{"id":"b","co\n{"id":"a","costs":{}}\n');
  const found = [];
  for await (const { id } of (await openRecords(folder)).costs()) found.push(id);
  t.deepEqual(found, ["a"]);
});

test("a record may be longer than a row of input", async (t) => {
  const large = { ...record("a"), fields: { padding: "x".repeat(65 * 2 ** 20) } };
  t.deepEqual(await idsOf(await openRecords(writeLines(scratch(t), "a.jsonl", [large]))), ["a"]);
});

test("waiting for a lock can be cancelled", async (t) => {
  const path = join(scratch(t), "lock");
  t.teardown(await tryLock(path));
  const stop = new AbortController();
  const waiting = withLock(path, t.fail, stop.signal);
  stop.abort();
  await t.throwsAsync(waiting, { code: "ABORTED" });
});

test("a released record has the digest that its release gave it, so a run on it resumes", async (t) => {
  const digests = async (name) =>
    (await collect((await openRecords(fixture(`released/${name}/run`))).records())).map(documentDigest);
  t.deepEqual(await digests("format-1"), ["866c88ce706e5ac0", "2aba849772c252d3"]);
  t.deepEqual(await digests("format-1-cited"), ["8fa43abdeba4216a", "0256fe7ea251577a"]);
});
