/** How one text became another, word by word. The terminal and the page show the same. */
import { diffArrays } from "diff";

export interface DiffPart {
  text: string;
  kind: "same" | "removed" | "added";
}

/** The work grows with the square of the differences. Past this many, a text counts as written anew. */
const MOST_EDITS = 1000;

export function diffWords(old: string, fresh: string): DiffPart[] {
  // A word owns the space before it, so that shared spaces do not cut a new phrase into bits.
  const pieces = (text: string): string[] => ` ${text}`.match(/\s*(?:[\p{L}\p{N}\p{M}]+|\S)/gu) ?? [];
  const changes = diffArrays(pieces(old), pieces(fresh), {
    comparator: (a, b) => a.trim() === b.trim(),
    maxEditLength: MOST_EDITS,
  });
  return (
    changes?.map(({ value, added, removed }, i) => ({
      text: i === 0 ? value.join("").trimStart() : value.join(""),
      kind: added ? "added" : removed ? "removed" : "same",
    })) ?? [
      { text: old, kind: "removed" },
      { text: ` ${fresh}`, kind: "added" },
    ]
  );
}
