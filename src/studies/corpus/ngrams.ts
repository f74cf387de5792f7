/** Words and their 7-grams. A word is a run of letters, marks and digits, in any case. */

export const N = 7;

/** By code point: a word's character in lower case, -1 for any other, and 0 until first met. */
const folded = new Int32Array(0x110000);

function fold(point: number): number {
  return (folded[point] ||= lowerCaseOf(String.fromCodePoint(point)));
}

function lowerCaseOf(character: string): number {
  return /[\p{L}\p{M}\p{N}]/u.test(character) ? character.toLowerCase().codePointAt(0)! : -1;
}

const BASE = 0x9e3779b1;
const BASE_TO_THE_N = Array.from({ length: N }).reduce<number>((power) => Math.imul(power, BASE), 1);

/** Visits each word with its hash and its span. No string is made, which is what keeps it quick. */
export function forEachWord(text: string, visit: (hash: number, start: number, end: number) => void): void {
  let [word, start] = [0, -1];
  for (let at = 0; at <= text.length; at++) {
    const point = at < text.length ? text.codePointAt(at)! : 0;
    const letter = fold(point);
    if (letter > 0) {
      if (start < 0) start = at;
      word = Math.imul(word ^ letter, 0x01000193);
    } else if (start >= 0) {
      visit(word, start, at);
      word = 0;
      start = -1;
    }
    if (point > 0xffff) at++;
  }
}

/** The hash of some words and one more. */
export const extended = (hash: number, word: number): number => (Math.imul(hash, BASE) + word) | 0;

/** Visits each 7-gram with a rolling hash and its span. */
export function forEachGram(text: string, visit: (hash: number, start: number, end: number) => void): void {
  const [hashes, starts] = [new Int32Array(N), new Int32Array(N)]; // rings of the last N words
  let [words, gram] = [0, 0];
  forEachWord(text, (word, start, end) => {
    const slot = words++ % N;
    gram = (extended(gram, word) - Math.imul(hashes[slot], BASE_TO_THE_N)) | 0;
    hashes[slot] = word;
    starts[slot] = start;
    if (words >= N) visit(gram, starts[words % N], end);
  });
}

/** A word's code points, in lower case. */
export function foldedWord(word: string): Int32Array {
  return Int32Array.from(word, (character) => fold(character.codePointAt(0)!));
}

/** Whether this stretch of the text is that word. */
export function spells(text: string, start: number, end: number, word: Int32Array): boolean {
  let length = 0;
  for (let at = start; at < end; at++) {
    const point = text.codePointAt(at)!;
    if (fold(point) !== word[length++]) return false;
    if (point > 0xffff) at++;
  }
  return length === word.length;
}

/** A bit for each hash. It fits the processor's cache, and turns most of a corpus away. */
export class Sieve {
  readonly #bits = new Uint8Array(2 ** 20);

  add(hash: number): void {
    this.#bits[hash >>> 12] |= 1 << (hash & 7);
  }

  mayHave(hash: number): boolean {
    return (this.#bits[hash >>> 12] & (1 << (hash & 7))) !== 0;
  }
}

/** The same string for two stretches of text exactly when their words are the same. */
function wordsKey(text: string): string {
  return text
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .replaceAll("İ", "i")
    .replaceAll("Σ", "σ")
    .toLowerCase();
}

interface Gram {
  /** The same for no two grams of the index. */
  gram: number;
  /** The place of its text among those added. */
  owner: number;
}

const [HASH, OWNER, START, END, NEXT, FIELDS] = [0, 1, 2, 3, 4, 5];
const BUCKET_BITS = 22;

/** The distinct 7-grams of each of many texts: a chained hash table in typed arrays, 20 bytes a gram. */
export class GramIndex {
  readonly #texts: string[] = [];
  readonly #buckets = new Int32Array(2 ** BUCKET_BITS).fill(-1);
  readonly #sieve = new Sieve();
  #entries = new Int32Array(1024 * FIELDS);
  #used = 0;

  /** Returns how many distinct 7-grams the text has. */
  add(text: string): number {
    const owner = this.#texts.push(text) - 1;
    const seen = new Set<string>();
    forEachGram(text, (hash, start, end) => {
      const key = wordsKey(text.slice(start, end));
      if (seen.has(key)) return;
      seen.add(key);
      if (this.#used === this.#entries.length) this.#grow();
      const bucket = hash >>> (32 - BUCKET_BITS);
      this.#entries.set([hash, owner, start, end, this.#buckets[bucket]], this.#used);
      this.#buckets[bucket] = this.#used;
      this.#sieve.add(hash);
      this.#used += FIELDS;
    });
    return seen.size;
  }

  /** Visits each 7-gram of `text` once for every indexed text that has it. Equal hashes are never trusted. */
  search(text: string, visit: (found: Gram, start: number, end: number) => void): void {
    const [sieve, buckets, entries] = [this.#sieve, this.#buckets, this.#entries];
    forEachGram(text, (hash, start, end) => {
      if (!sieve.mayHave(hash)) return;
      let key: string | undefined;
      for (let gram = buckets[hash >>> (32 - BUCKET_BITS)]; gram >= 0; gram = entries[gram + NEXT]) {
        if (entries[gram + HASH] !== hash) continue;
        const owner = entries[gram + OWNER];
        key ??= wordsKey(text.slice(start, end));
        if (key === wordsKey(this.#texts[owner].slice(entries[gram + START], entries[gram + END]))) {
          visit({ gram, owner }, start, end);
        }
      }
    });
  }

  #grow(): void {
    const entries = new Int32Array(2 * this.#entries.length);
    entries.set(this.#entries);
    this.#entries = entries;
  }
}
