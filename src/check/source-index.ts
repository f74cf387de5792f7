/** Sources of any length, indexed so that a summary's words and a claim's evidence can be found in them. */
import type { SplitText } from "../text/source.js";
import type { Span } from "../text/span.js";
import { type EvidenceUnit, unitsOf } from "./layout.js";
import { stemOf, type Term, termsOf } from "./terms.js";

export interface IndexedUnit extends EvidenceUnit {
  /** Its place among the sources. */
  source: number;
  terms: Term[];
}

/**
 * `exact`: the part of the source that the model read has the word. `unread`: only the rest has it.
 * `variant`: the source has only a word that starts like it. `absent`: it has not even that.
 */
export type Presence = "exact" | "variant" | "unread" | "absent";

/** Where the sources have a word. */
export interface Found {
  presence: Presence;
  /** The first of their terms that match. */
  places: Term[];
  /** Whether any match has a neighbour that the word has too. */
  inPhrase: boolean;
}

/** How a unit bears on a claim, by its words alone. */
export interface Match {
  unit: number;
  bm25: number;
}

const BM25 = { k1: 1.2, b: 0.5 };
/** A pair of neighbouring words counts for this much of a word. */
const PAIR = 0.3;
/** No claim needs more, and a long source would give thousands. */
const MOST = { matches: 48, places: 256 };

export class SourceIndex {
  readonly units: IndexedUnit[] = [];
  /** All the units' terms, and the unit of each. */
  readonly #terms: Term[] = [];
  readonly #unitOf: number[] = [];
  /** For each key, the terms at which it starts. */
  readonly #postings = new Map<string, number[]>();

  /** It is empty until `filling` has run to its end. */
  constructor(readonly sources: readonly (SplitText & { id?: string })[]) {}

  static of(...sources: SourceIndex["sources"]): SourceIndex {
    const index = new SourceIndex(sources);
    Array.from(index.filling());
    return index;
  }

  /** Yields after each unit, so that a caller can keep the event loop free. */
  *filling(): Generator<void> {
    for (const [source, text] of this.sources.entries()) {
      const first = this.units.length;
      for (const { headings, partner, ...unit } of unitsOf(text)) {
        const terms = termsOf(text.text.slice(unit.start, unit.end), unit.start);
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

  /** As its source has it. */
  quote(unit: number): Span & { text: string } {
    const { start, end, source } = this.units[unit];
    return { start, end, text: this.sources[source].text.slice(start, end) };
  }

  /** Looks up the word at an index of a sentence's terms. `readTo` is where a summarizer stopped reading. */
  lookUp(sentence: Term[], index: number, readTo = Infinity): Found {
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
      const ours = sentence[index + side] && stemOf(sentence[index + side].key);
      return (
        ours && at.some((i) => terms[i + side]?.key[0] === ours[0] && stemOf(terms[i + side].key) === ours)
      );
    });
    return { presence, places: at.slice(0, MOST.places).map((i) => terms[i]), inPhrase };
  }

  /** Whether a source has these two words side by side. */
  hasPair(first: Term | undefined, second: Term | undefined): boolean {
    return Boolean(first && second && this.#postings.has(keysOf([first, second])[2]));
  }

  /** The rarer a key, the more it tells. */
  weightOf(key: string): number {
    const holders = this.#unitsWith(key).filter((unit, i, all) => unit !== all[i - 1]).length;
    return Math.log((this.units.length + 1) / (holders + 0.5)) * (key.includes(" ") ? PAIR : 1);
  }

  /** The units that best match a claim's words, best first. */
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
      .slice(0, MOST.matches)
      .map((unit) => ({ unit, bm25: scores[unit] }));
  }

  /** The unit of each occurrence of a key. */
  #unitsWith(key: string): number[] {
    return (this.#postings.get(key) ?? []).map((term) => this.#unitOf[term]);
  }
}

/** Each word's stem, and each pair of neighbouring stems. */
export function keysOf(terms: Term[]): string[] {
  const stems = terms.map(({ key }) => stemOf(key));
  return [...stems, ...stems.slice(1).map((stem, i) => `${stems[i]} ${stem}`)];
}
