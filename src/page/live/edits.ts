/** The reader's changes to an article. It is edited a sentence at a time, so that the sentences keep their numbers. */
import { removals, spliced } from "../../text/changes.js";
import type { Span } from "../../text/span.js";
import type { Trial } from "../../render/embedded.js";

export interface EditableSentence extends Span {
  original: string;
  text: string;
  on: boolean;
}

/** A piece for each of the `read` sentences that the model began, and one for all the rest. */
export function editableSentencesOf(text: string, sentences: Span[], read: number): EditableSentence[] {
  const rest = sentences.length > read ? [{ start: sentences[read].start, end: sentences.at(-1)!.end }] : [];
  return [...sentences.slice(0, read), ...rest].map(({ start, end }) => {
    const original = text.slice(start, end);
    return { start, end, original, text: original, on: true };
  });
}

const isGone = ({ on, text }: EditableSentence): boolean => !on || text.trim() === "";

export function editedText(text: string, pieces: EditableSentence[]): string {
  const gone = [...pieces.keys()].filter((i) => isGone(pieces[i]));
  return spliced(text, [...removals(text, pieces, gone), ...pieces.filter((piece) => !isGone(piece))]);
}

export function changesOf(pieces: EditableSentence[]): Trial["changes"] {
  return pieces.flatMap((piece, sentence) => {
    const [old, fresh] = [piece.original, isGone(piece) ? "" : piece.text];
    return old === fresh ? [] : { sentence, old, fresh };
  });
}
