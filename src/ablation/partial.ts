/** Partial sources. Each is made from the document's own token ids, in its order: nothing is tokenized twice. */
import type { Source } from "../record/record.js";

export function idsOf(source: Source): number[] {
  return source.tokens.map(({ id }) => id);
}

export function onlySentences(source: Source, sentences: readonly number[]): number[] {
  const ids: number[] = [];
  for (const sentence of sentences.toSorted((a, b) => a - b)) {
    for (const { id } of source.tokens.slice(...source.sentences[sentence].tokens)) ids.push(id);
  }
  return ids;
}

export function masked(source: Source, positions: readonly number[], filler: number): number[] {
  const ids = idsOf(source);
  for (const position of positions) ids[position] = filler;
  return ids;
}

/** The tokens at these ascending positions, with `gap` wherever two are not neighbours. */
export function onlyTokens(source: Source, positions: readonly number[], gap: number): number[] {
  return positions.flatMap((position, i) => {
    const { id } = source.tokens[position];
    return i > 0 && positions[i - 1] !== position - 1 ? [gap, id] : id;
  });
}
