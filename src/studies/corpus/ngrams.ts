/** Hashes and indexes word 7-grams. A word is a run of letters, marks and digits, and case is ignored. */

export const N = 7;

/**
 * For each code point: its lower-case form if it is a word character, -1 if it is not, or 0 if it has not been seen
 * yet.
 */
const caseFoldCache = new Int32Array(0x110000);

function fold(point: number): number {
  return (caseFoldCache[point] ||= lowerCaseOf(String.fromCodePoint(point)));
}

function lowerCaseOf(character: string): number {
  return /[\p{L}\p{M}\p{N}]/u.test(character) ? character.toLowerCase().codePointAt(0)! : -1;
}

const BASE = 0x9e3779b1;
const BASE_TO_THE_N = Array.from({ length: N }).reduce<number>((power) => Math.imul(power, BASE), 1);

/** Visits each word with its hash and its span. For speed, the loop allocates no strings. */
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

/** Returns the hash of a word sequence after one more word is appended. */
export const extendHash = (hash: number, word: number): number => (Math.imul(hash, BASE) + word) | 0;

/** Visits each 7-gram with a rolling hash and its span. */
export function forEachGram(text: string, visit: (hash: number, start: number, end: number) => void): void {
  const [hashes, starts] = [new Int32Array(N), new Int32Array(N)]; // These ring buffers hold the last N words.
  let [words, gram] = [0, 0];
  forEachWord(text, (word, start, end) => {
    const slot = words++ % N;
    gram = (extendHash(gram, word) - Math.imul(hashes[slot], BASE_TO_THE_N)) | 0;
    hashes[slot] = word;
    starts[slot] = start;
    if (words >= N) visit(gram, starts[words % N], end);
  });
}

/** Returns a word's code points, in lower case. */
export function foldedWord(word: string): Int32Array {
  return Int32Array.from(word, (character) => fold(character.codePointAt(0)!));
}

/** Whether the text from `start` to `end` equals `word`, which is a result of `foldedWord`. */
export function equalsFoldedWord(text: string, start: number, end: number, word: Int32Array): boolean {
  let length = 0;
  for (let at = start; at < end; at++) {
    const point = text.codePointAt(at)!;
    if (fold(point) !== word[length++]) return false;
    if (point > 0xffff) at++;
  }
  return length === word.length;
}

/**
 * A Bloom filter with one bit per hash. It fits in the processor's cache, and rejects most of a corpus before any
 * lookup.
 */
export class BloomFilter {
  readonly #bits = new Uint8Array(2 ** 20);

  add(hash: number): void {
    this.#bits[hash >>> 12] |= 1 << (hash & 7);
  }

  mayHave(hash: number): boolean {
    return (this.#bits[hash >>> 12] & (1 << (hash & 7))) !== 0;
  }
}

/** Returns a key that is equal for two texts exactly when they have the same words. */
function wordsKey(text: string): string {
  return text
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .replaceAll("İ", "i")
    .replaceAll("Σ", "σ")
    .toLowerCase();
}

interface GramMatch {
  /** An id that is unique among the index's 7-grams. */
  gram: number;
  /** The index of the text that contains the 7-gram, in the order in which the texts were added. */
  owner: number;
}

const [HASH, OWNER, START, END, NEXT, FIELDS] = [0, 1, 2, 3, 4, 5];
const BUCKET_BITS = 22;

/**
 * An index of the distinct 7-grams of many texts. It is a chained hash table in typed arrays, with 20 bytes per 7-gram.
 */
export class GramIndex {
  readonly #texts: string[] = [];
  readonly #buckets = new Int32Array(2 ** BUCKET_BITS).fill(-1);
  readonly #filter = new BloomFilter();
  #entries = new Int32Array(1024 * FIELDS);
  #used = 0;

  /** Adds a text to the index, and returns its number of distinct 7-grams. */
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
      this.#filter.add(hash);
      this.#used += FIELDS;
    });
    return seen.size;
  }

  /**
   * Visits each 7-gram of `text` once for every indexed text that contains it. Hash matches are verified against the
   * words.
   */
  search(text: string, visit: (found: GramMatch, start: number, end: number) => void): void {
    const [filter, buckets, entries] = [this.#filter, this.#buckets, this.#entries];
    forEachGram(text, (hash, start, end) => {
      if (!filter.mayHave(hash)) return;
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
