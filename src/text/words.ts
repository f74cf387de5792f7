import type { Span } from "./span.js";

/** Subword tokens that a reader sees as one unit. Like theirs, its span includes the leading space. */
export interface Word extends Span {
  /** The first token, and one past the last. */
  tokens: [number, number];
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Some hundred characters, up to a place where a word always ends. Text that has none is cut after 1,000 more. */
const PIECE = /.{1,200}(?:.{0,1000}?(?:(?<=\S)(?= )|(?<=[\n。])(?=\p{L})|$)|.{1000}\p{M}{0,30})/gsu;

/** Node 20's segmenter copies its whole text for every segment, so it gets a long text in pieces. */
export function* segmentsOf(text: string): Generator<Span> {
  for (const { 0: piece, index: offset } of text.matchAll(PIECE)) {
    for (const { segment, index } of segmenter.segment(piece))
      yield { start: offset + index, end: offset + index + segment.length };
  }
}

/** Groups tokens into whole words. No character is cut, and the words' spans join back to the tokens' text. */
export function wordsOf(text: string, tokens: readonly Span[]): Word[] {
  const boundaries = new Set(
    Array.from(segmentsOf(text.slice(0, tokens.at(-1)?.end ?? 0)), ({ start }) => start),
  );
  const words: Word[] = [];
  tokens.forEach(({ start, end }, index) => {
    const last = words.at(-1);
    const continues =
      last && (start < last.end || !boundaries.has(start) || /^ ?$/.test(text.slice(last.start, last.end)));
    if (continues) {
      last.end = end;
      last.tokens[1] = index + 1;
    } else {
      words.push({ start, end, tokens: [index, index + 1] });
    }
  });
  return words;
}

/** Sums token scores to words, so the total is kept. A word with no scored token gets null. */
export function sumToWords(
  words: readonly Pick<Word, "tokens">[],
  scores: readonly (number | null)[],
): (number | null)[] {
  return words.map(({ tokens: [first, end] }) => {
    let sum: number | null = null;
    for (let i = first; i < end; i++) {
      const score = scores[i] ?? null;
      if (score !== null) sum = (sum ?? 0) + score;
    }
    return sum;
  });
}

/** The index of each word's sentence, which is that of its first token. */
export function sentencesOf(words: readonly Word[], sentences: readonly Pick<Word, "tokens">[]): number[] {
  let sentence = 0;
  return words.map(({ tokens: [first] }) => {
    while (sentences[sentence].tokens[1] <= first) sentence++;
    return sentence;
  });
}
