/** Finds phrases of two to seven words in a text, among very many. Words are those of `ngrams.ts`. */
import { extended, foldedWord, forEachWord, N, Sieve, spells } from "./ngrams.js";

/** A phrase is its first word before a shorter phrase, so all that end alike lie on one path. */
export interface PhraseNode {
  word: Int32Array;
  rest?: PhraseNode;
  /** Another with the same hash. */
  next?: PhraseNode;
}

export class PhraseIndex {
  readonly #byHash = new Map<number, PhraseNode>();
  /** Of the phrases of two words, with which every longer one ends. */
  readonly #sieve = new Sieve();

  /** The phrases of the text's last word, of its last two, and so on up to seven. Equal ones are the same object. */
  add(text: string): PhraseNode[] {
    const words: { hash: number; start: number; end: number }[] = [];
    forEachWord(text, (hash, start, end) => words.push({ hash, start, end }));
    const phrases: PhraseNode[] = [];
    let hash = 0;
    for (const word of words.slice(-N).reverse()) {
      hash = extended(hash, word.hash);
      const rest = phrases.at(-1);
      let phrase = this.#find(hash, rest, text, word.start, word.end);
      if (!phrase) {
        phrase = { word: foldedWord(text.slice(word.start, word.end)), rest, next: this.#byHash.get(hash) };
        this.#byHash.set(hash, phrase);
      }
      if (phrases.push(phrase) === 2) this.#sieve.add(hash);
    }
    return phrases;
  }

  /** Visits each place where the text has a phrase of two words or more. Equal hashes are never trusted. */
  search(text: string, visit: (phrase: PhraseNode, start: number, end: number) => void): void {
    // Rings of the last words. Eight places make the index a mask.
    const [hashes, starts, ends] = [new Int32Array(8), new Int32Array(8), new Int32Array(8)];
    let words = 0;
    forEachWord(text, (own, start, end) => {
      const last = words++;
      hashes[last & 7] = own;
      starts[last & 7] = start;
      ends[last & 7] = end;
      if (last === 0 || !this.#sieve.mayHave(extended(own, hashes[(last - 1) & 7]))) return;
      let phrase: PhraseNode | undefined;
      for (let back = 0, hash = 0; back < N && back <= last; back++) {
        const at = (last - back) & 7;
        hash = extended(hash, hashes[at]);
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
    while (phrase && !(phrase.rest === rest && spells(text, start, end, phrase.word))) phrase = phrase.next;
    return phrase;
  }
}
