import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import test from "ava";
import { packDocument } from "../../dist/page/html/file.js";
import fc from "fast-check";
import { DOMParser } from "linkedom";
import { countsAlong, dotsOf } from "../../dist/render/figures/map.js";
import { heatByMethod } from "../../dist/render/figures/heat.js";
import { embed } from "../../dist/render/embedded.js";
import { outlineOf } from "../../dist/page/html/outline.js";
import { writeReport } from "../../dist/page/html/report.js";
import { invent } from "../support/invented.js";
import { scratch } from "../support/scratch.js";

const plain = (id, rest) =>
  invent({ id, sentences: [`Article ${id} opens.`, "It ends."], summary: "It opens.", ...rest });

function unpack(path, id) {
  const packed = readFileSync(path, "utf8").match(new RegExp(`id="${id}">([^<]*)<`))?.[1];
  return packed && JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
}

function saved(folder, name, records) {
  writeFileSync(join(folder, name), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return join(folder, name);
}

test("an embedded article has whole words, whose scores are their tokens' sums", (t) => {
  const attribution = { "s+occlusion": [1, 2, -0.5, 0.25, null, null, null] };
  const document = embed(
    invent({
      id: "coat",
      settings: { methods: ["s+occlusion"] },
      sentences: ["Bur|ber|ry grew", "It s|old"],
      unread: "iered on.",
      summary: "Growth",
      decisions: { 0: { attribution } },
    }),
    [],
  );
  const { words, sentences, unread } = document;
  t.deepEqual(words, ["Burberry", " grew", " It", " sold"]);
  t.deepEqual(
    sentences.map((sentence) => sentence.words),
    [
      [0, 2],
      [2, 4],
    ],
  );
  t.is(unread.text, "iered on.");
  t.deepEqual(heatByMethod(document, [0, 1], "s+occlusion").scores, [2.5, 0.25, null, null]);
});

test("an outline tells what a token needs as its verdict does, and keeps a point on its side of a border", (t) => {
  const decisions = {
    1: { hard: true, full: 0.5, sentences: [0.3, 0] },
    2: { hard: true, full: 0.49, sentences: [0.3, 0] },
    3: { mode: "LM", at: [0.4999, 0.4996] },
    // One sentence gives each of these 0.8, but that is not what their own pages say.
    4: { probability: { full: 0.9, empty: 0.75, lm: 0 } },
    5: { probability: { full: 0.6, empty: 0.9, lm: 0 } },
    6: { probability: { full: 0.001, empty: 0.002, lm: 0 } },
  };
  const { marks } = outlineOf(plain("a", { summary: "a b c d e f g", decisions }), []);
  t.deepEqual(
    marks.map((mark) => mark[3]),
    ["one", "several", "unlikely", null, "unraised", "lowered", "unlikely"],
  );
  t.deepEqual(marks[3].slice(5, 7), [0.499, 0.499]);
});

test("the map's histograms count every decision, and a dot lies beside each", (t) => {
  const distance = fc.oneof(fc.constantFrom(0, 2, 2.000003), fc.double({ min: 0, max: 2, noNaN: true }));
  const point = fc.record({ x: distance, y: distance, maxSentence: fc.constant(0.5) });
  const covered = fc.property(fc.array(point, { maxLength: 200 }), (points) => {
    const dots = dotsOf(points, 640);
    const near = (a, b) => Math.abs(a.x - b.x) < 0.0101 && Math.abs(a.y - b.y) < 0.0101;
    return (
      ["x", "y"].every((axis) => countsAlong(points, axis).reduce((a, b) => a + b) === points.length) &&
      points.every((one) => dots.some((dot) => near(dot, one)))
    );
  });
  t.notThrows(() => fc.assert(covered, { seed: 1 }));
});

test("where only some articles fit, every decision is still mapped and counted", async (t) => {
  const out = join(scratch(t), "report.html");
  const records = Array.from({ length: 40 }, (_, i) => plain(`d${i}`));
  const { runs } = await writeReport(records, { out, embedSize: 0.004 });
  const [{ outlines, statistics, articles }] = unpack(out, "contents").runs;
  t.is(outlines.flatMap(({ marks }) => marks).length, 80);
  t.is(statistics.decisions, 80);
  t.true(articles.length > 1 && articles.length < 40);
  t.is(runs[0].embedded, articles.length);
  const packed = readFileSync(out, "utf8").match(/(?<=id="article-0-\d+">)[^<]*/g);
  t.is(packed.length, articles.length);
  t.true(packed.join("").length <= 4000);
});

test("embed chooses the articles, and an unknown id is refused", async (t) => {
  const out = join(scratch(t), "report.html");
  const records = ["a", "b", "c"].map((id) => plain(id));
  await t.throwsAsync(writeReport(records, { out, embed: ["b", "z"] }), {
    code: "INVALID_OPTION",
    message: /"z"/,
  });
  t.false(existsSync(out));
  await writeReport(records, { out, embed: ["c"] });
  t.is(unpack(out, "article-0-0"), undefined);
  t.is(unpack(out, "article-0-2").words.join(""), "Article c opens. It ends.");
});

test("equal settings are pooled, and any number of others are compared", async (t) => {
  const folder = scratch(t);
  const out = join(folder, "report.html");
  const at = (temperature, id, rest) => plain(id, { settings: { temperature }, ...rest });
  const first = saved(folder, "first.jsonl", [at(0.5, "a"), at(0.5, "b")]);
  const more = saved(folder, "more.jsonl", [at(0.5, "c")]);
  const warm = saved(folder, "warm.jsonl", [
    { ...at(1, "c"), id: "renamed" },
    at(1, "b", { summary: "It has another summary." }),
    at(1, "a"),
  ]);
  t.like(await writeReport([first, more], { out }), { runs: [{ documents: 3 }], compared: undefined });
  t.like(await writeReport([first, warm, more], { out }), {
    runs: [{ name: "first" }, { name: "warm" }],
    compared: 2,
  });
  t.deepEqual(unpack(out, "contents").matches, [
    ["c", "renamed"],
    ["a", "a"],
    ["b", "b"],
  ]);
  const hot = saved(folder, "hot.jsonl", [at(2, "a")]);
  const { files } = await writeReport([first, warm, hot], {
    out,
    labels: ["0.5", "1", "2"],
    figures: folder,
  });
  t.like(unpack(out, "contents"), {
    matches: [["a", "a", "a"]],
    series: {
      documents: { shared: 1, unmatched: [1, 2, 0] },
      runs: [{ label: "0.5" }, { label: "1" }, { label: "2" }],
    },
  });
  t.true(files.includes(join(folder, "modes.svg")));
});

test("documents that share an id each get a name of their own", async (t) => {
  const out = join(scratch(t), "report.html");
  await writeReport(
    ["1", "1", "1 (2)", "1"].map((id) => plain(id)),
    { out },
  );
  t.deepEqual(
    unpack(out, "contents").runs[0].outlines.map(({ id }) => id),
    ["1", "1 (2)", "1 (2) (2)", "1 (3)"],
  );
});

test("bad input and options are refused by name, and nothing is lost", async (t) => {
  const folder = scratch(t);
  const path = saved(folder, "records.jsonl", [plain("a")]);
  const before = readFileSync(path, "utf8");
  const out = join(folder, "report.html");
  const refused = (input, options, code, message) =>
    t.throwsAsync(writeReport(input, options), { code, message });
  await refused(path, { out: path }, "INVALID_OPTION", /ends in \.html/);
  await refused(path, undefined, "INVALID_OPTION", /"out"/);
  await refused(path, { out, embedSize: -1 }, "INVALID_OPTION", /"embedSize"/);
  await refused([], { out }, "INVALID_OPTION", /Give a run/);
  await refused([path, "-"], { out }, "INVALID_OPTION", /pipe/);
  await refused([{ text: "An article." }], { out }, "INVALID_INPUT", /Record 0/);
  const blanked = { ...plain("b"), summary: { text: "", generated: true } };
  await refused([blanked], { out }, "INVALID_INPUT", /"b" do not fit its text/);
  await refused(path, { out: join(path, "report.html") }, "WRITE_FAILED", /report\.html/);
  await refused(path, { out, signal: AbortSignal.abort() }, "ABORTED", /cancelled/);
  t.deepEqual(readdirSync(folder), ["records.jsonl"]);
  t.is(readFileSync(path, "utf8"), before);
});

test("the figures are SVG documents that draw the records' values", async (t) => {
  const folder = scratch(t);
  const method = "mine <&> yours";
  const [tokens, sentences] = [
    [4, 3, 2, 1, 1, 0],
    [4, 2, 1, 0, 0],
  ];
  const evaluation = { [method]: { dispTok: tokens, rmTok: tokens, dispSent: sentences, rmSent: sentences } };
  const record = plain("a", {
    settings: { methods: [method], evaluate: true },
    decisions: { 0: { at: [2, 1], evaluation }, 1: { mode: "LM", at: [0, 0] } },
  });
  const { files } = await writeReport([record], {
    out: join(folder, "r.html"),
    figures: join(folder, "figures"),
  });
  t.deepEqual(files.slice(1), [join(folder, "figures/map.svg"), join(folder, "figures/curves.svg")]);
  const [map, curves] = files.slice(1).map((path) => readFileSync(path, "utf8"));
  const all = (svg, selector) => [
    ...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll(selector),
  ];
  const numbers = (elements, name) => elements.map((element) => Number(element.getAttribute(name)));

  // The map is square, so (2, 1) lies twice as far to the right of (0, 0) as above it.
  const [[right, left], [high, low]] = ["cx", "cy"].map((name) => numbers(all(map, "circle"), name));
  t.true(Math.abs((right - left) / (low - high) - 2) < 0.02);
  t.true(
    ["LM", "CTX", "PT", "FT"].every((name) => all(map, "text").some((text) => text.textContent === name)),
  );

  const heights = numbers(all(curves, "circle").slice(1, 7), "cy");
  t.deepEqual(
    heights.map((y) => Math.round((400 * (heights[5] - y)) / (heights[5] - heights[0])) / 100),
    tokens,
  );
  t.true(curves.includes("mine &lt;&amp;&gt; yours"));
  t.false(curves.includes(method));
});

test("a number is not rounded twice on its way to the page", async (t) => {
  const packed = await packDocument({ values: [0.884651, 0.49996] });
  const { values } = JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
  t.true(values[0].toFixed(2) === "0.88" && values[1] < 0.5);
});

test("an embedded score keeps four digits of its row's largest, whatever their size", (t) => {
  for (const size of [1e-9, 1, 1e9]) {
    const attribution = {
      occlusion: [-7.65432, 0.01234, 0.0004, null, 0].map((score) => score && score * size),
    };
    const document = embed(plain("a", { decisions: { 0: { attribution } } }), []);
    const { scores } = heatByMethod(document, [0, 1], "occlusion");
    t.deepEqual(
      scores.map((score) => score && Number((score / size).toPrecision(8))),
      [-7.654, 0.012, 0, null, 0],
    );
  }
});

test("a stream of records is reported on as it comes, if they share their settings", async (t) => {
  const out = join(scratch(t), "report.html");
  const report = (...records) => writeReport(Readable.from(records), { out });
  t.like(await report(plain("a"), plain("b")), { runs: [{ documents: 2, embedded: 2 }] });
  const warm = plain("b", { settings: { temperature: 1 } });
  await t.throwsAsync(report(plain("a"), warm), { code: "RUN_MISMATCH", message: /"b", temperature is 1/ });
  await t.throwsAsync(report(plain("a"), {}), { code: "INVALID_INPUT", message: /Record 1/ });
  await t.throwsAsync(report(), { code: "INVALID_INPUT", message: /no records/ });
});
