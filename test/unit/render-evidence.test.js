// The rules that the terminal, the figures and the exports share. The source is "Rain fell. Welbeck was man of the match."
import test from "ava";
import { drawFigure } from "../../dist/index.js";
import { wordTable } from "../../dist/export/words.js";
import { MODE_COLOURS } from "../../dist/render/figures/palette.js";
import { renderExplanation } from "../../dist/render/terminal/explanation.js";
import { longRecord } from "../support/long-record.js";
import { madeRecord } from "../support/made-records.js";

const render = (record, colour = false) => renderExplanation(record, { colour, width: 100 });

/** One word, with these scores by the source token's position. */
function scored(scores, method = "occlusion") {
  const row = Array.from({ length: 10 }, (_, i) => scores[i] ?? 0);
  return madeRecord("doc", [{ text: "370", attribution: { [method]: row } }]);
}

const cellsOf = (svg) =>
  Array.from(
    svg.matchAll(/fill-opacity="([\d.]+)"><title>.*?: (.*?)</g),
    ([, light, score]) => `${score} ${light}`,
  );

test("the terminal lists the strongest word first with its sign, and quotes its sentence", (t) => {
  t.regex(
    render(scored({ 0: 2, 3: -5 })),
    /“370” {2}«Welbeck» −5\.0 {2}«Rain» \+2\.0 \(sentence 1\)\n {4}← 2\. «Welbeck»/,
  );
  const bySentence = scored([1, 1, 1, ...Array(7).fill(-3)], "sentence-occlusion");
  t.regex(render(bySentence), /“370” {2}sentence 2: −3\.0\n {4}← 2\./);
});

test("weak evidence looks weak in the terminal, the heat map and the matrix", (t) => {
  const [weak, strong] = [scored({ 3: 0.06 }), scored({ 3: 12 })];
  t.regex(render(weak), /«Welbeck» \+0\.060 {2}\(weak evidence\)\n {4}← 2\. Welbeck was/);
  t.true(render(weak, true).includes("\x1b[2m  “370”  «Welbeck»"));
  t.notRegex(render(strong), /weak/);
  t.regex(drawFigure(weak, { word: 0 }), /fill-opacity="0\.060"\/>\n<text[^>]*>Welbeck<[^]*weak evidence/);
  t.regex(drawFigure(strong, { word: 0 }), /fill-opacity="1\.000"\/>\n<text[^>]*>Welbeck</);
  t.deepEqual(cellsOf(drawFigure(weak, { matrix: true })), ["+0.0600 0.06"]);
  t.deepEqual(cellsOf(drawFigure(strong, { matrix: true })), ["+12.0 1.00"]);
});

test("attention's shares are not nats, and keep their own scale", (t) => {
  t.deepEqual(cellsOf(drawFigure(scored({ 3: 0.06 }, "attention"), { matrix: true })), ["+0.0600 1.00"]);
});

test("a word takes the mode of its token that is least likely without the article", (t) => {
  const attribution = { occlusion: Array(10).fill(1) };
  const record = madeRecord("doc", [
    { text: "18", mode: "OTHER", probability: { full: 1, empty: 0.9, lm: 0.1 }, attribution },
    { text: "49", mode: "CTX", probability: { full: 1, empty: 0.004, lm: 0.01 }, attribution },
  ]);
  t.true(render(record).includes("  1849\n  ====\n"));
  t.is([...wordTable.rows(record, {})][0].word.mode, "CTX");
  t.is(/<rect x=[^>]* fill="(#\w+)"/.exec(drawFigure(record))[1], MODE_COLOURS.CTX);
});

test("in a long source's matrix, words share thin columns, which show their strongest score", (t) => {
  const record = longRecord(8000, 1, (_, length) => Array(length).fill(0.5).with(100, 10).with(4321, -2));
  const cells = cellsOf(drawFigure(record, { matrix: true }));
  t.true(cells.length < 300);
  t.deepEqual([...new Set(cells)], ["+0.500 0.05", "+10.0 1.00", "−2.00 0.20"]);
});

test("a matrix of 400 sentences labels only those that are clear evidence", (t) => {
  const { decisions, ...rest } = longRecord(8000, 2);
  const record = { ...rest, decisions: decisions.map((one) => ({ ...one, attribution: undefined })) };
  const labels = drawFigure(record, { matrix: true }).match(/(?<=rotate\(-90\)">)\d+/g);
  t.deepEqual(labels, ["1", "2"]);
});
