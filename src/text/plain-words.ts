import type { Span } from "./span.js";

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** A text's words and marks of punctuation. No tokenizer has a say in them, so they are the same for every model. */
export function plainWordsOf(text: string): Span[] {
  return [...segmenter.segment(text)].flatMap(({ segment, index }) =>
    segment.trim() ? { start: index, end: index + segment.length } : [],
  );
}
