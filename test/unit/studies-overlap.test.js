import test from "ava";
import fc from "fast-check";
import { forEachGram } from "../../dist/studies/corpus/ngrams.js";
import { findOverlap } from "../../dist/studies/corpus/overlap.js";

const search = async (summaries, texts) =>
  (await findOverlap(summaries, [{ name: "web", texts }])).corpora[0];

const TEN = "one two three four five six seven eight nine ten";

test("ten shared words make four 7-grams and a match; nine do not", async (t) => {
  t.like((await search([TEN], ["none", `Before. ${TEN}, after`])).matches, [
    { id: "1", grams: 4, shared: 4, document: "2", documents: 1, passage: TEN },
  ]);
  t.is((await search([TEN], [TEN.slice(4)])).found.count, 0);
});

test("7-grams must be distinct, and in one document", async (t) => {
  const [head, tail] = [TEN.slice(0, -4), TEN.slice(4)];
  t.is((await search([TEN], [head, tail, `${head} ${head}`])).found.count, 0);
  t.like(await findOverlap(["ha ".repeat(30)], [{ name: "web", texts: ["ha ".repeat(30)] }]), {
    tooShort: 1,
    corpora: [{ found: { count: 0 } }],
  });
});

test("case, punctuation, line ends and the form of accents are ignored", async (t) => {
  const passage = "SEÁN’S “café”—in\r\nİZMIR—shut on\u00a0Monday, 3 May".normalize("NFD");
  const { matches } = await search(["Seán's cafe\u0301 in Izmir shut on Monday 3 May ."], [`👩‍🔬 ${passage}!`]);
  t.is(matches[0].passage, passage.normalize());
});

test("the passage is the densest stretch, not all that lies between matches", async (t) => {
  const summary = `a b c d e f g ${TEN}`;
  t.like((await search([summary], [`a b c d e f g ${"filler ".repeat(99)}${TEN}`])).matches, [
    { shared: 5, passage: TEN },
  ]);
});

test("words with the same hash do not match", async (t) => {
  const gramOf = (word) => `a b c d e f ${word}`;
  const seen = new Map();
  let twins;
  for (let i = 1; !twins; i++) {
    const word = (Math.imul(i, 0x9e3779b1) >>> 0).toString(36);
    forEachGram(gramOf(word), (hash) =>
      seen.has(hash) ? (twins = [seen.get(hash), word]) : seen.set(hash, word),
    );
  }
  const [summary, text] = twins.map((word) => `${gramOf(word)} g h i`);
  t.is((await search([summary], [summary])).found.count, 1);
  t.is((await search([summary], [text])).found.count, 0);
});

test("overlap agrees with a brute-force count", async (t) => {
  // Two words, so that chance matches abound. Each is spelled and set off in several ways.
  const word = fc.record({
    spelling: fc.constantFrom("a", "A", "é𐐨", "É𐐀"),
    gap: fc.constantFrom(" ", ", ", "-", "\n", "😀"),
  });
  const texts = fc.array(fc.array(word, { minLength: 1, maxLength: 40, size: "max" }), {
    minLength: 1,
    maxLength: 6,
  });
  const textOf = (words) => words.map(({ spelling, gap }) => spelling + gap).join("");
  const gramsOf = (words) =>
    new Set(
      words.slice(6).map((_, i) =>
        words
          .slice(i, i + 7)
          .map(({ spelling }) => spelling.length)
          .join(),
      ),
    );
  let matched = 0;
  const property = fc.asyncProperty(texts, texts, async (summaries, documents) => {
    const expected = summaries.flatMap((summary, i) => {
      const counts = documents
        .map(gramsOf)
        .map((grams) => [...gramsOf(summary)].filter((gram) => grams.has(gram)).length);
      const shared = Math.max(...counts);
      return shared > 3
        ? [[i + 1, shared, counts.indexOf(shared) + 1, counts.filter((n) => n > 3).length].join()]
        : [];
    });
    const { matches } = await search(summaries.map(textOf), documents.map(textOf));
    const actual = matches.map(({ id, shared, document, documents }) =>
      [id, shared, document, documents].join(),
    );
    t.deepEqual(actual.sort(), expected);
    matched += expected.length;
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
  t.true(matched > 50);
});

test("an empty corpus is refused, not reported as clean", async (t) => {
  await t.throwsAsync(search([TEN], []), { code: "INVALID_INPUT", message: /no text in web/ });
});

test("a corpus in memory leaves the event loop its turns, so a signal can stop it", async (t) => {
  function* endless() {
    for (;;) yield "word ".repeat(1000);
  }
  const signal = AbortSignal.timeout(20);
  await t.throwsAsync(findOverlap([TEN], [{ name: "web", texts: endless() }], { signal }), {
    code: "ABORTED",
  });
});
