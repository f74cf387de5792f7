/** A source of any length, indexed so that a claim's evidence can be found in it. */
import type { SplitText } from "../text/source.js";
import type { Span } from "../text/span.js";
import { stemOf, type Term, termsOf } from "./terms.js";

/** A sentence of the source, or a piece of a very long one. */
export interface Passage extends Span {
  sentence: number;
  terms: Term[];
}

/** How a passage bears on a claim, by its words alone. */
export interface Match {
  passage: number;
  bm25: number;
  /** The claim's keys that it has, each with its weight. */
  shared: Map<string, number>;
}

/** Up to the last blank in 600 characters, which is more than nearly any sentence has. */
const PIECE = /\S[^]{0,599}(?=\s|$)|\S{1,600}/gu;
const BM25 = { k1: 1.2, b: 0.5 };
/** A pair of neighbouring words counts for this much of a word. */
const PAIR = 0.3;

export class Passages {
  readonly text: string;
  readonly all: Passage[];
  /** The passage of each occurrence of a key. */
  readonly #postings = new Map<string, number[]>();
  readonly #spellings: Set<string>;
  readonly #meanLength: number;

  constructor({ text, sentences }: SplitText) {
    this.text = text;
    this.all = sentences.flatMap(({ start, end }, sentence) =>
      Array.from(text.slice(start, end).matchAll(PIECE), ({ 0: piece, index }) => {
        const from = start + index;
        const terms = termsOf(piece).map((term) => ({
          ...term,
          start: from + term.start,
          end: from + term.end,
        }));
        return { start: from, end: from + piece.trimEnd().length, sentence, terms };
      }),
    );
    this.all.forEach(({ terms }, passage) => {
      for (const key of keysOf(terms))
        if (!this.#postings.get(key)?.push(passage)) this.#postings.set(key, [passage]);
    });
    this.#spellings = new Set(this.all.flatMap(({ terms }) => terms.map(({ key }) => key)));
    this.#meanLength = this.all.reduce((sum, { terms }) => sum + terms.length, 0) / this.all.length;
  }

  textOf(passage: number): string {
    return this.text.slice(this.all[passage].start, this.all[passage].end);
  }

  /** How the source has a word. */
  presenceOf({ key }: Term): "exact" | "variant" | "absent" {
    return this.#spellings.has(key) ? "exact" : this.#postings.has(stemOf(key)) ? "variant" : "absent";
  }

  /** Whether the source has these two words side by side. */
  hasPair(first: Term | undefined, second: Term | undefined): boolean {
    return Boolean(first && second && this.#postings.has(keysOf([first, second])[2]));
  }

  /** The passages that share a word with a claim, best first. */
  search(claim: Term[]): Match[] {
    const matches = new Map<number, Match>();
    for (const key of new Set(keysOf(claim))) {
      const counts = new Map<number, number>();
      for (const passage of this.#postings.get(key) ?? [])
        counts.set(passage, (counts.get(passage) ?? 0) + 1);
      const weight = Math.log((this.all.length + 1) / (counts.size + 0.5)) * (key.includes(" ") ? PAIR : 1);
      for (const [passage, count] of counts) {
        const match = matches.get(passage) ?? { passage, bm25: 0, shared: new Map() };
        const length = 1 - BM25.b + (BM25.b * this.all[passage].terms.length) / this.#meanLength;
        match.bm25 += (weight * count * (BM25.k1 + 1)) / (count + BM25.k1 * length);
        match.shared.set(key, weight);
        matches.set(passage, match);
      }
    }
    return [...matches.values()].sort((a, b) => b.bm25 - a.bm25 || a.passage - b.passage);
  }
}

/** Each word's stem, and each pair of neighbouring stems. */
function keysOf(terms: Term[]): string[] {
  const stems = terms.map(({ key }) => stemOf(key));
  return [...stems, ...stems.slice(1).map((stem, i) => `${stems[i]} ${stem}`)];
}
