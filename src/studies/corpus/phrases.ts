/** Searches a text for very many phrases of two to seven words at once. `ngrams.ts` defines what a word is. */
import { extendHash, foldedWord, forEachWord, N, BloomFilter, equalsFoldedWord } from "./ngrams.js";

/** A phrase, stored as its first word and the shorter phrase that follows. Phrases with the same ending share nodes. */
export interface PhraseNode {
  word: Int32Array;
  rest?: PhraseNode;
  /** The next phrase with the same hash. */
  next?: PhraseNode;
}

export class PhraseIndex {
  readonly #byHash = new Map<number, PhraseNode>();
  /**
   * A filter of the two-word phrases. Every longer phrase ends in a two-word phrase, so the filter covers all phrases.
   */
  readonly #filter = new BloomFilter();

  /**
   * Adds and returns the phrases made of the text's last word, its last two words, and so on up to seven words. Equal
   * phrases are the same object.
   */
  add(text: string): PhraseNode[] {
    const words: { hash: number; start: number; end: number }[] = [];
    forEachWord(text, (hash, start, end) => words.push({ hash, start, end }));
    const phrases: PhraseNode[] = [];
    let hash = 0;
    for (const word of words.slice(-N).reverse()) {
      hash = extendHash(hash, word.hash);
      const rest = phrases.at(-1);
      let phrase = this.#find(hash, rest, text, word.start, word.end);
      if (!phrase) {
        phrase = { word: foldedWord(text.slice(word.start, word.end)), rest, next: this.#byHash.get(hash) };
        this.#byHash.set(hash, phrase);
      }
      if (phrases.push(phrase) === 2) this.#filter.add(hash);
    }
    return phrases;
  }

  /** Visits each occurrence of an indexed phrase of two or more words. Hash matches are verified against the words. */
  search(text: string, visit: (phrase: PhraseNode, start: number, end: number) => void): void {
    // These ring buffers hold the latest words. They have eight slots, so that `& 7` wraps an index.
    const [hashes, starts, ends] = [new Int32Array(8), new Int32Array(8), new Int32Array(8)];
    let words = 0;
    forEachWord(text, (wordHash, start, end) => {
      const last = words++;
      hashes[last & 7] = wordHash;
      starts[last & 7] = start;
      ends[last & 7] = end;
      if (last === 0 || !this.#filter.mayHave(extendHash(wordHash, hashes[(last - 1) & 7]))) return;
      let phrase: PhraseNode | undefined;
      for (let back = 0, hash = 0; back < N && back <= last; back++) {
        const at = (last - back) & 7;
        hash = extendHash(hash, hashes[at]);
        phrase = this.#find(hash, phrase, text, starts[at], ends[at]);
        if (!phrase) return;
        if (back > 0) visit(phrase, starts[at], end);
      }
    });
  }

  #find(
    hash: number,
    rest: PhraseNode | undefined,
    text: string,
    start: number,
    end: number,
  ): PhraseNode | undefined {
    let phrase = this.#byHash.get(hash);
    while (phrase && !(phrase.rest === rest && equalsFoldedWord(text, start, end, phrase.word)))
      phrase = phrase.next;
    return phrase;
  }
}
