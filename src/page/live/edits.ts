/**
 * Applies the reader's edits to an article. Each sentence is edited separately, so that the sentences keep
 * their numbers.
 */
import type { Trial } from "../../render/embedded.js";
import { removals, spliced } from "../../text/changes.js";
import type { Span } from "../../text/span.js";

export interface EditableSentence extends Span {
  original: string;
  text: string;
  on: boolean;
}

/**
 * Returns an item for each of the `read` sentences that the model began to read, and one item for all the
 * remaining text.
 */
export function editableSentencesOf(text: string, sentences: Span[], read: number): EditableSentence[] {
  const rest = sentences.length > read ? [{ start: sentences[read].start, end: sentences.at(-1)!.end }] : [];
  return [...sentences.slice(0, read), ...rest].map(({ start, end }) => {
    const original = text.slice(start, end);
    return { start, end, original, text: original, on: true };
  });
}

export const isEdited = ({ original, text, on }: EditableSentence): boolean => !on || text !== original;

/** Whether two items stand for the same stretch of the same text. Another model may cut an article elsewhere. */
export const isSameSentence = (a: EditableSentence, b: EditableSentence): boolean =>
  a.start === b.start && a.original === b.original;

const isRemoved = ({ on, text }: EditableSentence): boolean => !on || text.trim() === "";

export function editedText(text: string, pieces: EditableSentence[]): string {
  const removed = [...pieces.keys()].filter((i) => isRemoved(pieces[i]));
  return spliced(text, [...removals(text, pieces, removed), ...pieces.filter((piece) => !isRemoved(piece))]);
}

export function changesOf(pieces: EditableSentence[]): Trial["changes"] {
  return pieces.flatMap((piece, sentence) => {
    const [old, fresh] = [piece.original, isRemoved(piece) ? "" : piece.text];
    return old === fresh ? [] : { sentence, old, fresh };
  });
}
