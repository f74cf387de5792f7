import type { Span } from "./span.js";
import { segmentsOf } from "./words.js";

/** A text's words and marks of punctuation. No tokenizer has a say in them, so they are the same for every model. */
export function plainWordsOf(text: string): Span[] {
  return [...segmentsOf(text)].filter(({ start, end }) => text.slice(start, end).trim());
}
