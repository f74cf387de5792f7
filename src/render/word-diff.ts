/** Computes the word-by-word diff of two texts, for both the terminal and the page. */
import { diffArrays } from "diff";

export interface DiffPart {
  text: string;
  kind: "same" | "removed" | "added";
}

/**
 * The time grows with the square of the number of edits. Beyond this many edits, the whole text counts as
 * replaced.
 */
const MAX_EDITS = 1000;

export function diffWords(old: string, fresh: string): DiffPart[] {
  // Each word includes the space before it, so that matching spaces do not split a new phrase into fragments.
  const pieces = (text: string): string[] => ` ${text}`.match(/\s*(?:[\p{L}\p{N}\p{M}]+|\S)/gu) ?? [];
  const changes = diffArrays(pieces(old), pieces(fresh), {
    comparator: (a, b) => a.trim() === b.trim(),
    maxEditLength: MAX_EDITS,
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
