import test from "ava";
import fc from "fast-check";
import { loadTokenizer } from "../../dist/checkpoints/checkpoint.js";
import { joinSentences, readSource, splitText } from "../../dist/text/source.js";
import { sumToWords, wordsOf } from "../../dist/text/words.js";
import { TINY } from "../support/tiny.js";

const tokenizer = await loadTokenizer(TINY.model);
const read = async (split, limit = 1000) => (await readSource(split, tokenizer, limit)).source;
const slices = (text, spans) => spans.map(({ start, end }) => text.slice(start, end));

test("each piece of a character has the whole character's span, and words are whole", async (t) => {
  const { text, tokens } = await read(splitText("Seán £5 北京 👩‍🔬 Burberry", false));
  t.deepEqual(
    slices(text, tokens).filter((piece) => piece.includes("北")),
    ["北", "北", "北"],
  );
  const words = wordsOf(text, tokens);
  t.deepEqual(slices(text, words), ["Seán", " £", "5", " 北京", " 👩‍🔬", " Burberry"]);
  t.is(
    sumToWords(
      words,
      tokens.map(() => 1),
    ).reduce((a, b) => a + b),
    tokens.length,
  );
});

test("any text's tokens spell it, and its sentences divide its tokens", async (t) => {
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    fc.constantFrom(" ", "\n", ". The ", "\n\n", " the", "<s>"),
  );
  const texts = fc
    .array(piece, { maxLength: 20 })
    .map((pieces) => pieces.join(""))
    .filter((text) => text.trim());
  const property = fc.asyncProperty(
    texts,
    fc.boolean(),
    fc.integer({ min: 1, max: 60 }),
    async (given, verbatim, limit) => {
      const { text, tokens, sentences, truncated } = await read(splitText(given, verbatim), limit);
      t.is(slices(text, wordsOf(text, tokens)).join(""), truncated ? text.slice(0, tokens.at(-1).end) : text);
      t.deepEqual(
        sentences.flatMap(({ tokens: [first, end] }) => tokens.slice(first, end)),
        tokens,
      );
      t.true(sentences.every(({ start, end, tokens: [first, last] }) => start <= end && first < last));
      if (verbatim) t.is(text, given);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a sentence has the tokens that it has alone, with its leading space", async (t) => {
  const given = ["It rained.", "北京 flooded.", "“Go”, they said."];
  const { text, tokens, sentences } = await read(joinSentences(given, false));
  t.deepEqual(slices(text, sentences), given);
  t.deepEqual(
    sentences.map((sentence) => tokens.slice(...sentence.tokens).map(({ id }) => id)),
    await Promise.all(given.map((sentence, i) => tokenizer.encode(i ? ` ${sentence}` : sentence))),
  );
});

test("verbatim, a blank token belongs to the sentence before it", async (t) => {
  const { text, tokens, sentences } = await read(splitText("It rained.\n\nThe end.\n", true));
  t.deepEqual(
    sentences.map((sentence) => slices(text, tokens.slice(...sentence.tokens)).join("")),
    ["It rained.\n\n", "The end.\n"],
  );
});

test("the limit cuts mid-sentence, and the sentence ends where reading did", async (t) => {
  const { text, sentences, truncated } = await read(
    joinSentences(["The the.", "The the the.", "The."], false),
    5,
  );
  t.deepEqual([slices(text, sentences), truncated], [["The the.", "The the"], true]);
});

test("generated ids that are no UTF-8 decode as a decoder of bytes would", async (t) => {
  const [first, second] = await tokenizer.encode("北");
  const { text, tokens } = tokenizer.decode([first, second, ...(await tokenizer.encode(" the"))]);
  t.deepEqual([text, ...slices(text, tokens)], ["\ufffd the", "\ufffd", "\ufffd", " the"]);
});

test("a long text has the words that the segmenter finds in the whole of it", (t) => {
  const parts = [
    "can't",
    "3.5",
    "U.S.",
    " ",
    "  ",
    "\n",
    "\r\n",
    "北京大学",
    "。",
    "👩‍🔬",
    "e\u0301",
    "ภาษาไทย",
    ",",
  ];
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts), { minLength: 300, maxLength: 400 }), (chosen) => {
      const text = chosen.join("");
      const tokens = Array.from(text.matchAll(/./gsu), ({ 0: one, index }) => ({
        start: index,
        end: index + one.length,
      }));
      // A single space belongs to the word after it.
      const expected = [...segmenter.segment(text)].filter((_, i, all) => all[i - 1]?.segment !== " ");
      t.deepEqual(
        wordsOf(text, tokens).map(({ start }) => start),
        expected.map(({ index }) => index),
      );
    }),
    { numRuns: 30 },
  );
});
