/** Where a source has a summary's words. */
import type { Source } from "../record/record.js";
import { stemOf, type Term, termsOf } from "./terms.js";

/**
 * `exact`: the part of the source that the model read has the word. `unread`: only the rest has it.
 * `variant`: the source has only a word that starts like it. `absent`: it has not even that.
 */
export type Presence = "exact" | "variant" | "unread" | "absent";

export interface Found {
  presence: Presence;
  /** The source's terms that match. */
  places: Term[];
  /** Whether one of them has a neighbour that the summary's term has too. */
  inPhrase: boolean;
}

/** Gives a function that looks up the term at an index of a summary's terms. */
export function lookupIn({ text, tokens }: Source): (summary: Term[], index: number) => Found {
  const terms = termsOf(text);
  const readTo = tokens.at(-1)?.end ?? 0;
  const byStem = new Map<string, number[]>();
  terms.forEach(({ key }, i) => {
    const stem = stemOf(key);
    if (!byStem.get(stem)?.push(i)) byStem.set(stem, [i]);
  });

  return (summary, index) => {
    const { key } = summary[index];
    const related = byStem.get(stemOf(key)) ?? [];
    const exact = related.filter((i) => terms[i].key === key);
    const read = (i: number): boolean => terms[i].end <= readTo;
    const kinds: [Presence, number[]][] = [
      ["exact", exact.filter(read)],
      ["unread", exact],
      ["variant", related],
    ];
    const [presence, at] = kinds.find(([, at]) => at.length > 0) ?? ["absent", []];
    const shares = (i: number, side: number): boolean => {
      const [ours, theirs] = [summary[index + side], terms[i + side]];
      return ours && theirs && stemOf(ours.key) === stemOf(theirs.key);
    };
    return {
      presence,
      places: at.map((i) => terms[i]),
      inPhrase: at.some((i) => shares(i, -1) || shares(i, 1)),
    };
  };
}
