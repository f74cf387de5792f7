// Floods: long texts that repeat one short piece, and the records that a client could make of them.
import { seededUniforms } from "#src/base/random.js";

/** @import { SummaryRecord } from "#src/index.js" */

/** What the patterns of the text, check and page code look for. */
// prettier-ignore
const PIECES = [
  "a", "A", "1", " ", "\t", "\n", "\r", "\u2028", ".", ",", ":", "?", "…", "。", "-", "*", "_", "#", "|", "`", "~", ">", "<",
  "[", "]", "(", ")", "{", "}", '"', "'", "\\", "/", "@", "é", "e\u0301", "字", "😀", "²", "a ", "A. ", "1. ", "a\r", "a\n",
  "A\n", "The ", "It is. ", "and ", "one ", "hundred ", "1 , 000", "1-", "[1]", "[a]", "](", "<b>", "<think>", "```\n",
  "- a\n", "# A\n", "A: ", "a|b\n", '{"a":', "http://a ", "Sources:\n", "1\n", "March ", "not mentioned ", "let me know about a ",
];
/** Some patterns look only at a text's start or end. */
const FRAMES = [
  ["", ""],
  ["A ", " z."],
  ["Sources:\n", "x"],
  ['{"a":1}\n', '"'],
  ["[", "x"],
  ["```js\n", "x"],
];

/** @typedef {{ name: string, of: (length: number) => string }} Flood */

/** @type {(piece: string, frame: string[]) => Flood} */
const floodOf = (piece, [before, after]) => ({
  name: JSON.stringify([before, piece, after]),
  of: (length) => before + piece.repeat((length - before.length - after.length) / piece.length) + after,
});

/** Each piece by itself, and then so many random mixtures of two or three. @type {(mixtures: number, seed: number) => Flood[]} */
export function floodsOf(mixtures, seed) {
  /** @type {<T>(items: T[], draw: number) => T} */
  const pick = (items, draw) => items[Math.floor(draw * items.length)];
  const mixed = Array.from({ length: mixtures }, (_, i) => {
    const [frame, count, ...draws] = seededUniforms(5, "flood", seed, i);
    const pieces = draws.slice(0, count < 0.6 ? 2 : 3).map((draw) => pick(PIECES, draw));
    return floodOf(pieces.join(""), pick(FRAMES, frame));
  });
  return [...PIECES.map((piece) => floodOf(piece, FRAMES[1])), ...mixed];
}

/** @type {(text: string, size: number) => { id: number, start: number, end: number }[]} */
export const tokensOf = (text, size) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, id) => ({
    id,
    start: id * size,
    end: Math.min(text.length, (id + 1) * size),
  }));

/** A valid record of any two texts, with `model`'s settings and first decision. @type {(model: SummaryRecord, source: string, summary: string) => SummaryRecord} */
export function recordOf(model, source, summary) {
  const tokens = tokensOf(source, 4);
  const decisions = tokensOf(summary, 20).map((token) => ({
    ...model.decisions[0],
    ...token,
    text: summary.slice(token.start, token.end),
    sentences: [0.5],
  }));
  return {
    ...model,
    source: {
      text: source,
      tokens,
      sentences: [{ start: 0, end: source.length, tokens: [0, tokens.length] }],
      truncated: false,
    },
    summary: { text: summary, generated: false },
    decisions,
  };
}
