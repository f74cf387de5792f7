import test from "ava";
import fc from "fast-check";
import { trace } from "../../dist/studies/corpus/trace.js";
import { forEachWord } from "../../dist/studies/corpus/ngrams.js";
import { sumscope } from "../support/cli.js";
import { madeRecord, writeLines } from "../support/made-records.js";
import { scratch } from "../support/scratch.js";

const [pt, ft] = ["PT", "FT"].map((mode) => (text) => ({ text, mode }));
const traces = async (tokens, texts) =>
  (await trace([madeRecord("a", tokens)], [{ name: "web", texts }])).corpora[0].traces;
const counts = ({ phrases }) => phrases.map(({ documents }) => documents);

test("documents are counted for each length, and the longest phrase has three places", async (t) => {
  const texts = [
    "No match",
    "THE Match; the match!",
    ...["A", "B", "C", "D"].map((who) => `${who} was man-of-the-match today`),
  ];
  const [found] = await traces(["Welbeck", " is", " man", " of", " the", ft(" match"), "."], texts);
  t.like(found, { id: "a", decision: 5, mode: "FT", word: "match", longest: 4 });
  t.deepEqual(counts(found), [5, 4, 4, 0, 0]);
  t.is(found.phrases.at(-1).text, "Welbeck is man of the match");
  t.deepEqual(
    found.places,
    ["A", "B", "C"].map((who, i) => ({
      document: String(i + 3),
      before: `${who} was `,
      text: "man-of-the-match",
      after: " today",
    })),
  );
});

test("a piece or a blank stands for its whole word, and punctuation or a first word for none", async (t) => {
  const tokens = [pt("In"), " Sea", pt("\u0301n"), pt(" "), "Con", ft("ner"), "y", ft("."), ft("\n"), "So"];
  const { decisions, untraceable, corpora } = await trace(
    [madeRecord("a", tokens)],
    [{ name: "web", texts: ["SEÁN Connery", "Seán Conner"] }],
  );
  t.deepEqual([decisions, untraceable], [6, 3]);
  t.deepEqual(
    corpora[0].traces.map(({ decision, word, longest, phrases }) => [
      decision,
      word,
      longest,
      phrases[0].documents,
    ]),
    [
      [2, "Seán", 0, 0],
      [3, "Connery", 2, 1],
      [5, "Connery", 2, 1],
    ],
  );
});

test("words with the same hash do not match", async (t) => {
  const seen = new Map();
  let twins;
  for (let i = 0; !twins; i++) {
    const word = (Math.imul(i, 0x9e3779b1) >>> 0).toString(36);
    forEachWord(word, (hash) => (seen.has(hash) ? (twins = [seen.get(hash), word]) : seen.set(hash, word)));
  }
  const found = await traces(["the", pt(` ${twins[0]}`), " the", pt(` ${twins[1]}`)], [`the ${twins[1]}`]);
  t.deepEqual(found.map(counts), [[0], [1, 0, 0]]);
});

test("a place's surroundings cut no word and no character", async (t) => {
  const texts = [
    `${"overlong ".repeat(20)}the match${" overlong".repeat(20)}`,
    `${"😀".repeat(50)}!the match!${"😀".repeat(50)}`,
  ];
  const [{ places }] = await traces(["the", pt(" match")], texts);
  t.like(places, [
    { before: "overlong ".repeat(6), after: " overlong".repeat(6) },
    { before: `${"😀".repeat(29)}!`, after: `!${"😀".repeat(29)}` },
  ]);
});

test("it agrees with a plain search", async (t) => {
  const word = fc.constantFrom("a", "A", "ab", "é", "𐐀", "𐐨");
  const text = fc.array(fc.tuple(word, fc.constantFrom(" ", ", ", "\n", "-")), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  });
  const spaced = (words) => ` ${words.join(" ").toLowerCase()} `;
  const longest = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(word, { maxLength: 12 }),
      fc.array(text, { minLength: 1 }),
      async (summary, corpus) => {
        const texts = corpus.map((pairs) => pairs.flat().join(""));
        const plain = corpus.map((pairs) => spaced(pairs.map(([word]) => word)));
        const found = await traces(
          summary.map((word) => pt(` ${word}`)),
          texts,
        );
        const expected = summary
          .slice(1)
          .map((_, i) =>
            [2, 3, 4, 5, 6, 7]
              .filter((n) => n <= i + 2)
              .map(
                (n) => plain.filter((text) => text.includes(spaced(summary.slice(i + 2 - n, i + 2)))).length,
              ),
          );
        for (const one of found) longest.add(one.longest);
        return JSON.stringify(found.map(counts)) === JSON.stringify(expected);
      },
    ),
    { seed: 1, numRuns: 150 },
  );
  t.deepEqual([...longest].sort(), [0, 2, 3, 4, 5, 6, 7]);
});

test("the command shows each word once, and a corpus's text stays text", async (t) => {
  const folder = scratch(t);
  const records = writeLines(folder, "records.jsonl", [
    madeRecord("a", ["man", " of", " the", ft(" mat"), ft("ch"), pt(".")]),
  ]);
  const corpus = writeLines(folder, "web.jsonl", [
    { id: "page", text: "\u001b[2J He was\nman of the match." },
  ]);
  const { stdout, status } = await sumscope(["trace", records, "--corpus", `web=${corpus}`]);
  t.is(status, 0);
  t.is(stdout.split("He was [man of the match].").length, 2);
  t.false(stdout.includes("\u001b"));
  t.regex(stdout, /web +1 +FT +0 +0 +0 +2 +0 +0 +0\n.*first word: 1\./);
});
