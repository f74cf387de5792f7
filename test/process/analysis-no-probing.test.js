// Records without sentence probing: how they are made and completed, and what each reader makes of them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parse } from "csv-parse/sync";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { compareRuns, drawFigure, exportTable, openRecords, review, writeReport } from "../../dist/index.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { gatherStats } from "../../dist/studies/stats.js";
import { sumscope } from "../support/cli.js";
import { madeRecord, withoutProbing, writeLines } from "../support/made-records.js";
import { collect } from "../support/scopes.js";
import { scratch } from "../support/scratch.js";
import { ask, serveTiny } from "../support/service.js";
import { OTTERS, TINY_FLAGS } from "../support/tiny.js";

const PROBED = madeRecord("probed", [
  { text: "Messi", hard: true, sentences: [0.1, 0.2] },
  { text: " won", sentences: [0.1, 0.6] },
  { text: " it", mode: "PT", probability: { full: 0.9, empty: 0.02, lm: 0.8 }, sentences: [1, 0] },
]);
const UNPROBED = { ...withoutProbing(PROBED), id: "unprobed" };

test("a later run adds the probing that a run would have made at once, and keeps the scores", async (t) => {
  const folder = scratch(t);
  const data = writeLines(folder, "data.jsonl", [OTTERS]);
  async function run(input, name, ...flags) {
    const out = join(folder, name);
    const { status, stderr } = await sumscope(["run", input, "--out", out, ...TINY_FLAGS, ...flags]);
    t.is(status, 0, stderr);
    const set = await openRecords([out]);
    const [[{ decisions }], [{ costs }]] = [await collect(set.records()), await collect(set.costs())];
    return { out, decisions, costs };
  }
  const flags = ["--summary-field", "summary", "--method", "direct-gradients"];
  const quick = await run(data, "quick", ...flags, "--no-probing");
  t.true(quick.decisions.every((one) => one.attribution && !("sentences" in one) && !("hard" in one)));
  t.false("probing" in quick.costs);

  const later = await run(quick.out, "later", "--method", "direct-gradients");
  const atOnce = await run(data, "at-once", ...flags);
  t.deepEqual(withoutProbing(later).decisions, quick.decisions);
  later.decisions.forEach(({ hard, sentences }, i) => {
    t.is(hard, atOnce.decisions[i].hard);
    t.is(sentences.length, 3);
    // The two runs batch their rows differently, which may change the last digits.
    sentences.forEach((p, k) => t.true(Math.abs(p / atOnce.decisions[i].sentences[k] - 1) < 1e-4));
  });
});

test("what needs P_sent is refused by name", async (t) => {
  const data = writeLines(scratch(t), "data.jsonl", [OTTERS]);
  for (const [flags, name] of [
    [["--fusion"], /fusion.* needs sentence probing/],
    [["--method", "s+occlusion"], /s\+occlusion.* needs sentence probing/],
  ]) {
    const { status, stderr } = await sumscope(["explain", data, "--no-probing", ...flags, ...TINY_FLAGS]);
    t.is(status, 2);
    t.regex(stderr, name);
  }
});

test("explain prints and writes its page without probing", async (t) => {
  const folder = scratch(t);
  const [data, out] = [writeLines(folder, "data.jsonl", [OTTERS]), join(folder, "page.html")];
  const flags = ["--summary-field", "summary", "--no-probing", "--out", out, ...TINY_FLAGS];
  const { status, stdout, stderr } = await sumscope(["explain", data, ...flags]);
  t.is(status, 0, stderr);
  t.regex(stdout, /CTX-Hd +n\/a +unknown[^]*Evidence by direct-gradients/);
  t.notRegex(stdout, /hard decision/);
  t.regex(stderr, /Wrote .*page\.html/);
});

test("the terminal goes by the decisions, and not by the settings", (t) => {
  const render = (record) => renderExplanation(record, { colour: false, width: 200 });
  t.regex(render(UNPROBED), /Evidence\n {2}Unknown: no method ran.*without --no-probing/);
  t.notRegex(render(UNPROBED), /No one sentence/);
  t.is(render({ ...PROBED, settings: UNPROBED.settings }), render(PROBED));
});

test("stats count P_sent and CTX-Hd among the probed decisions only", async (t) => {
  const none = await gatherStats([UNPROBED]);
  t.like(none, { decisions: 3, unprobed: 3, hard: null, quartiles: { all: null, ctx: null } });
  t.is(none.regions.CTX.share, 2 / 3);
  t.is(none.cases.PT[0].context, null);

  const mixed = await gatherStats([UNPROBED, PROBED]);
  t.like(mixed, { decisions: 6, unprobed: 3, quartiles: { all: [0.4, 0.6, 0.8], ctx: [0.3, 0.4, 0.5] } });
  t.like(mixed.hard, { ofCtx: { count: 1, of: 2 }, ofAll: { count: 1, of: 3 } });

  const printed = async (...records) =>
    (await sumscope(["stats", writeLines(scratch(t), "records.jsonl", records)])).stdout.replace(/\s+/g, " ");
  t.regex(await printed(UNPROBED), /all n\/a n\/a n\/a.*CTX-Hd are unknown.*CTX-Hd n\/a n\/a n\/a/);
  t.regex(
    await printed(UNPROBED, { ...PROBED, settings: UNPROBED.settings }),
    /leave out 3 of the 6 decisions/,
  );
});

test("review and compare do not need probing", async (t) => {
  const spans = review({ ...UNPROBED, id: PROBED.id });
  t.is(spans[0].text, "Messi");
  t.deepEqual(spans, review(PROBED));
  t.like(await compareRuns([PROBED], [UNPROBED]), {
    changed: [],
    changes: { CTX: { CTX: 2 }, PT: { PT: 1 } },
  });
});

test("exports have empty cells, in every format", async (t) => {
  const folder = scratch(t);
  const set = await openRecords([writeLines(folder, "records.jsonl", [UNPROBED])]);
  const { url } = await serveTiny(t);
  const tables = { decisions: ["hard", "best_sentence", "max_p_sent"], sentences: ["p_sent"] };
  for (const [table, columns] of Object.entries(tables)) {
    const cells = (rows) => [...new Set(rows.flatMap((row) => columns.map((name) => row[name])))];
    const [csv, parquet] = ["csv", "parquet"].map((format) => join(folder, `${table}.${format}`));
    for (const path of [csv, parquet]) await exportTable([set], path, { table });
    t.deepEqual(cells(parse(readFileSync(csv), { columns: true, bom: true })), [""]);
    t.deepEqual(cells(await parquetReadObjects({ file: await asyncBufferFromFile(parquet) })), [null]);
    t.deepEqual(cells((await ask(`${url}/export`, { record: UNPROBED, options: { table } })).body), [null]);
  }
});

test("the map's dots are grey, and a figure of P_sent is refused with the remedy", async (t) => {
  const folder = scratch(t);
  await writeReport([UNPROBED], { out: join(folder, "report.html"), figures: folder });
  const map = readFileSync(join(folder, "map.svg"), "utf8");
  t.regex(map, /max P_sent is unknown/);
  t.regex(map, /<circle[^>]* fill="#8a8f98"/);
  for (const options of [{ matrix: true }, { word: 0 }, { decision: 0 }])
    t.throws(() => drawFigure(UNPROBED, options), { message: /not probed.*without --no-probing/ });
});

test("the API skips probing on request, and adds it to a record that lacks it", async (t) => {
  const { url } = await serveTiny(t);
  const { body: record } = await ask(`${url}/explain`, { ...OTTERS, options: { probing: false } });
  t.true(record.decisions.every(({ sentences }) => sentences === undefined));
  t.is((await ask(`${url}/report`, { record })).status, 200);
  const { body: probed } = await ask(`${url}/explain`, { record });
  t.true(probed.decisions.every(({ sentences }) => sentences.length === 3));
});
