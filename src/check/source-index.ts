/** An inverted index over sources of any length, for looking up a summary's words and retrieving a claim's evidence. */
import type { Span } from "../text/span.js";
import { type EvidenceUnit, unitsOf } from "./layout.js";
import { type CheckedSource, SourceLookup } from "./sources.js";
import { stemOf, type Term, termsOf } from "./terms.js";

export interface IndexedUnit extends EvidenceUnit {
  /** The index of the source that contains this unit. */
  source: number;
  terms: Term[];
}

/**
 * How a word occurs in the source.
 * - `exact`: the word is in the part of the source that the model read.
 * - `unread`: the word is only in the part that the model did not read.
 * - `variant`: the source has only a different word with the same stem.
 * - `absent`: the source has no word with that stem.
 */
export type Presence = "exact" | "variant" | "unread" | "absent";

/** Where the sources have a word. */
export interface WordOccurrences {
  presence: Presence;
  /** The matching terms of the sources, up to `MAX_RESULTS.places`. */
  places: Term[];
  /** Whether any match has the same neighbouring word, by stem, as the word has in its own sentence. */
  inPhrase: boolean;
}

/** A unit's index, and its BM25 score for a claim. */
export interface Match {
  unit: number;
  bm25: number;
}

const BM25 = { k1: 1.2, b: 0.5 };
/** The weight of a bigram relative to a single word. */
const BIGRAM_WEIGHT = 0.3;
/** Results are capped because a long source would give thousands, and no claim needs more than this. */
const MAX_RESULTS = { matches: 48, places: 256 };

const MAX_TITLE_TERMS = 20;

export class SourceIndex {
  readonly units: IndexedUnit[] = [];
  /** The terms of all units, in order. `#unitOf` holds the index of each term's unit. */
  readonly #terms: Term[] = [];
  readonly #unitOf: number[] = [];
  /** For each key (a stem or a bigram of stems), the indices in `#terms` at which the key starts. */
  readonly #postings = new Map<string, number[]>();

  readonly lookup: SourceLookup;

  /** The index starts empty, and is complete once `indexUnits` has run to its end. */
  constructor(readonly sources: readonly CheckedSource[]) {
    this.lookup = new SourceLookup(sources);
  }

  static of(...sources: SourceIndex["sources"]): SourceIndex {
    const index = new SourceIndex(sources);
    Array.from(index.indexUnits());
    return index;
  }

  /** Builds the index. Yields after each unit, so that the caller can let the event loop run. */
  *indexUnits(): Generator<void> {
    for (const [source, text] of this.sources.entries()) {
      const first = this.units.length;
      // A title says what every sentence of its source is about, so its words count as words of each unit.
      const titleTerms = termsOf(text.title ?? "").slice(0, MAX_TITLE_TERMS);
      for (const { headings, partner, ...unit } of unitsOf(text)) {
        const terms = [...titleTerms, ...termsOf(text.text.slice(unit.start, unit.end), unit.start)];
        keysOf(terms).forEach((key, i) => {
          const at = this.#terms.length + (i % terms.length);
          if (!this.#postings.get(key)?.push(at)) this.#postings.set(key, [at]);
        });
        this.#terms.push(...terms);
        this.#unitOf.push(...terms.map(() => this.units.length));
        this.units.push({
          ...unit,
          source,
          terms,
          headings: headings.map((heading) => first + heading),
          partner: partner === undefined ? undefined : first + partner,
        });
        yield;
      }
    }
  }

  /** Returns a unit's offsets and its exact text in the source. */
  quote(unit: number): Span & { text: string } {
    const { start, end, source } = this.units[unit];
    return { start, end, text: this.sources[source].text.slice(start, end) };
  }

  /** Looks up the word `sentence[index]`. `readTo` is the source offset at which the summarizer stopped reading. */
  lookUp(sentence: Term[], index: number, readTo = Infinity): WordOccurrences {
    const terms = this.#terms;
    const { key } = sentence[index];
    const related = this.#postings.get(stemOf(key)) ?? [];
    const exact = related.filter((i) => terms[i].key === key);
    const kinds: [Presence, number[]][] = [
      ["exact", exact.filter((i) => terms[i].end <= readTo)],
      ["unread", exact],
      ["variant", related],
    ];
    const [presence, at] = kinds.find(([, at]) => at.length > 0) ?? ["absent", []];
    const inPhrase = [-1, 1].some((side) => {
      const neighbourStem = sentence[index + side] && stemOf(sentence[index + side].key);
      return (
        neighbourStem &&
        at.some(
          (i) =>
            terms[i + side]?.key[0] === neighbourStem[0] && stemOf(terms[i + side].key) === neighbourStem,
        )
      );
    });
    return { presence, places: at.slice(0, MAX_RESULTS.places).map((i) => terms[i]), inPhrase };
  }

  /** Whether a source has these two words side by side. */
  hasPair(first: Term | undefined, second: Term | undefined): boolean {
    return Boolean(first && second && this.#postings.has(keysOf([first, second])[2]));
  }

  /** Returns the unit that has a key, if exactly one does. */
  onlyUnitWith(key: string): number | undefined {
    const units = this.#unitsWith(key);
    return units[0] === units.at(-1) ? units[0] : undefined;
  }

  /** Returns a key's inverse document frequency over the units, so a rarer key weighs more. Bigrams are discounted. */
  weightOf(key: string): number {
    const documentFrequency = this.#unitsWith(key).filter((unit, i, all) => unit !== all[i - 1]).length;
    return (
      Math.log((this.units.length + 1) / (documentFrequency + 0.5)) * (key.includes(" ") ? BIGRAM_WEIGHT : 1)
    );
  }

  /** Returns the units that best match a claim's words by BM25, best first. */
  search(claim: Term[]): Match[] {
    const scores = new Float64Array(this.units.length);
    for (const key of new Set(keysOf(claim))) {
      const [postings, weight] = [this.#unitsWith(key), this.weightOf(key)];
      for (let i = 0, count; i < postings.length; i += count) {
        const unit = postings[i];
        for (count = 1; postings[i + count] === unit;) count++;
        const length =
          1 - BM25.b + (BM25.b * this.units[unit].terms.length * this.units.length) / this.#terms.length;
        scores[unit] += (weight * count * (BM25.k1 + 1)) / (count + BM25.k1 * length);
      }
    }
    return [...scores.keys()]
      .filter((unit) => scores[unit] > 0)
      .sort((a, b) => scores[b] - scores[a])
      .slice(0, MAX_RESULTS.matches)
      .map((unit) => ({ unit, bm25: scores[unit] }));
  }

  /** Returns the index of the unit for each occurrence of a key. */
  #unitsWith(key: string): number[] {
    return (this.#postings.get(key) ?? []).map((term) => this.#unitOf[term]);
  }
}

/** Returns the index keys of some terms: each word's stem, followed by each bigram of stems. */
export function keysOf(terms: Term[]): string[] {
  const stems = terms.map(({ key }) => stemOf(key));
  return [...stems, ...stems.slice(1).map((stem, i) => `${stems[i]} ${stem}`)];
}
