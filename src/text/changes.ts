/** Changing a text by hand. No Node imports: the live page uses it too. */
import type { Span } from "./span.js";

/** What takes the place of a stretch of a text. */
export interface Splice extends Span {
  text: string;
}

/** The splices must not overlap. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let [result, from] = ["", 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(from, splice.start) + splice.text;
    from = splice.end;
  }
  return result + text.slice(from);
}

/** Each sentence goes with the blank space after it, or at the text's end, with that before it. */
export function removals(text: string, sentences: readonly Span[], removed: readonly number[]): Splice[] {
  const gone = new Set(removed);
  const lastKept = sentences.findLastIndex((_, i) => !gone.has(i));
  return [...gone].map((i) => ({
    start: i < lastKept ? sentences[i].start : (sentences[i - 1]?.end ?? 0),
    end: i < lastKept ? sentences[i + 1].start : i + 1 < sentences.length ? sentences[i].end : text.length,
    text: "",
  }));
}

/** A pattern that finds just this text. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
