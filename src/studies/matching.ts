/** Finds the documents that several runs have in common. The result does not depend on the order of their records. */

export interface Matchable {
  id: string;
  /** The fingerprints of its two texts. */
  article: string;
  summary: string;
}

/** A match has one document of each run, in the runs' order. All of them have the same article. */
export class Matcher<Document extends Matchable> {
  /** For each pair of an article and a summary, the documents of each run that have no match yet. */
  readonly #waiting = new Map<string, Document[][]>();

  constructor(private readonly runs: number) {}

  /** Returns the match that this document completes, if every run has now had its article with its summary. */
  add(run: number, document: Document): Document[] | undefined {
    const key = document.article + document.summary;
    const byRun = this.#waiting.get(key) ?? this.#emptyLists();
    this.#waiting.set(key, byRun);
    byRun[run].push(document);
    if (byRun.some(({ length }) => length === 0)) return undefined;
    const sameId = (list: Document[]): number => list.findIndex(({ id }) => id === document.id);
    const match = byRun.map((list) => list.splice(Math.max(0, sameId(list)), 1)[0]);
    if (byRun.every(({ length }) => length === 0)) this.#waiting.delete(key);
    return match;
  }

  /**
   * Matches what is left by its article alone. This must wait for the last record, since a data set may have several
   * summaries of one article. `unmatched` counts, for each run, the documents that some other run lacks.
   */
  finish(): { matches: Document[][]; unmatched: number[] } {
    const articles = new Map<string, Document[][]>();
    for (const byRun of this.#waiting.values()) {
      const [{ article }] = byRun.flat();
      const lists = articles.get(article) ?? this.#emptyLists();
      articles.set(article, lists);
      byRun.forEach((list, run) => list.forEach((document) => lists[run].push(document)));
    }
    this.#waiting.clear();

    const matches: Document[][] = [];
    const unmatched = Array<number>(this.runs).fill(0);
    for (const byRun of articles.values()) {
      const count = Math.min(...byRun.map(({ length }) => length));
      const sorted = inMatchingOrder(byRun);
      for (let i = 0; i < count; i++) matches.push(sorted.map((list) => list[i]));
      byRun.forEach(({ length }, run) => (unmatched[run] += length - count));
    }
    return { matches, unmatched };
  }

  #emptyLists(): Document[][] {
    return Array.from({ length: this.runs }, () => []);
  }
}

/** Sorts each run's documents of one article. Those whose id every run has come first, so they match each other. */
function inMatchingOrder<Document extends Matchable>(byRun: Document[][]): Document[][] {
  const ids = byRun.map((list) => new Set(list.map(({ id }) => id)));
  const keyOf = ({ id, summary }: Document): string =>
    ids.every((own) => own.has(id)) ? `0 ${id} ${summary}` : `1 ${summary} ${id}`;
  return byRun.map((list) => list.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)));
}
