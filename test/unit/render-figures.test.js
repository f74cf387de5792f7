// The heat map and the matrix, read back from their SVG. The expected values are worked by hand.
import test from "ava";
import { DOMParser } from "linkedom";
import { drawFigure } from "../../dist/index.js";
import { invent } from "../support/invented.js";

const RECORD = invent({
  id: "a",
  settings: { methods: ["lead", "occlusion", "sentence-occlusion"] },
  sentences: ["Stone|mas|ons came", "It <b>|& fell"],
  summary: "Mas|ons le|ft <i>",
  decisions: {
    0: {
      attribution: {
        lead: [0, -1, -2, -3, -4, -5, -6, -7],
        occlusion: [1, 1, 1, 1, 0, 0, 0, -2],
        "sentence-occlusion": [1, 1, 1, 1, 2, 2, 2, 2],
      },
    },
    1: {
      attribution: { occlusion: [1, 0, 0, 0, 0, 0, 0, 0], "sentence-occlusion": [0, 0, 0, 0, 2, 2, 2, 2] },
    },
    2: { attribution: { occlusion: [null, null, null, null, 0, 0, 0, 2] } },
    4: { sentences: [0.020003, 0] },
  },
});

function draw(options, record = RECORD) {
  const svg = new DOMParser().parseFromString(drawFigure(record, options), "image/svg+xml");
  const all = (selector) => [...svg.querySelectorAll(selector)];
  const opacity = (rect) => Number(rect.getAttribute("fill-opacity"));
  return {
    width: Number(svg.documentElement.getAttribute("width")),
    texts: all("text").map(({ textContent }) => textContent),
    lit: all("rect[fill-opacity] + text, rect[fill-opacity] + path + text").map((text) => {
      const before = text.previousElementSibling;
      return `${text.textContent} ${opacity(before.tagName === "rect" ? before : before.previousElementSibling)}`;
    }),
    cells: all("title").map((title) => `${title.textContent} ${opacity(title.parentNode)}`),
  };
}

test("a word's heat map sums its tokens, and a token's is its own", (t) => {
  t.deepEqual(draw({ word: 0 }).lit.slice(0, 4), ["[Masons] 0.12", "Stonemasons 1", "came 0.25", "fell 0.5"]);
  t.deepEqual(draw({ decision: 1 }).lit.slice(0, 2), ["[ons] 0.12", "Stonemasons 1"]);
  t.true(draw({ word: 1 }).texts.includes("(only 1 of its 2 tokens was scored)"));
});

test("a sentence's score lights its words alike, and a gain of next to nothing lights none", (t) => {
  const { lit, texts } = draw({ word: 0, method: "sentence-occlusion" });
  t.deepEqual(lit.slice(1, 4), ["Stonemasons 0.25", "came 0.25", "It 1"]);
  t.deepEqual(
    texts.filter((text) => text.startsWith("[+")),
    ["[+1.0]", "[+4.0]"],
  );
  t.deepEqual(draw({ decision: 4 }).lit, ["[<i>] 0.12", "+1.0 for it 1"]);
});

test("the matrix has a row for each word with scores, and says what is missing", (t) => {
  const { cells, texts } = draw({ matrix: true });
  t.deepEqual(cells, [
    "Masons ← Stonemasons: +4.00 1",
    "Masons ← came: +1.00 0.25",
    "Masons ← fell: −2.00 0.5",
    "left* ← fell: +2.00 1",
  ]);
  t.true(texts.includes("<b>"));
  t.regex(
    texts.join("\n"),
    /^occlusion: [^]*Grey marks[^]*\*: only some[^]*1 of the summary's 3 words have no scores/m,
  );
});

test("the matrix has a column for each sentence under a method of sentences, and ranks under an order", (t) => {
  t.deepEqual(draw({ matrix: true, method: "sentence-occlusion" }).cells, [
    "Masons ← 1. Stonemasons came: +1.00 0.25",
    "Masons ← 2. It <b>& fell: +4.00 1",
  ]);
  t.deepEqual(draw({ matrix: true, method: "lead" }).cells.slice(0, 2), [
    "Masons* ← Stonemasons: rank 1 1",
    "Masons* ← came: rank 4 0.25",
  ]);
  const bare = invent({ id: "b", sentences: ["It fell", "No"], summary: "Fell" });
  t.deepEqual(draw({ matrix: true }, bare).cells, ["Fell ← 1. It fell: +0.780 0.78"]);
});

test("a matrix of 70 words by 1,000 fits a screen, labels each row's best word, and does not light noise", (t) => {
  const names = (letter, length, from = 0) => Array.from({ length }, (_, i) => `${letter}${from + i}`);
  const row = (i) =>
    Array(1000)
      .fill(0.01)
      .with(14 * i, i === 0 ? 0.1 : 2);
  const record = invent({
    id: "long",
    sentences: Array.from({ length: 40 }, (_, i) => names("s", 25, 25 * i).join(" ")),
    summary: names("w", 70).join(" "),
    decisions: Array.from({ length: 70 }, (_, i) => ({ attribution: { occlusion: row(i) } })),
  });
  const { width, texts, cells } = draw({ matrix: true }, record);
  t.true(width < 1400);
  t.deepEqual(
    texts.filter((text) => /^s\d/.test(text)),
    Array.from({ length: 69 }, (_, i) => `s${14 * (i + 1)}`),
  );
  t.deepEqual(cells.slice(0, 2), ["w0 ← s0: +0.100 0.1", "w1 ← s14: +2.00 1"]); // the least scale is 1 nat
});

test("what cannot be drawn is refused by name", (t) => {
  const refused = (options, message, record = RECORD) =>
    t.throws(() => drawFigure(record, options), { code: "INVALID_OPTION", message });
  refused({ matrix: true, decision: 0 }, /only one of/);
  refused({ method: "lead" }, /needs a word, a decision or the matrix/);
  refused({ word: 3 }, /no word 3\. It has 0 to 2/);
  refused({ word: 2, method: "occlusion" }, /These have: 0, 1\./);
  refused({ matrix: true, method: "shap" }, /no scores by shap/);
  refused({ matrix: true }, /empty summary/, invent({ id: "b", sentences: ["It"], summary: "" }));
});
