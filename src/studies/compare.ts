/** Two runs side by side, on the articles that both have. */
import { tellingToken } from "../ablation/regions.js";
import { SumscopeError } from "../errors.js";
import { Bootstrap, difference, drawsOf, type Estimate, estimateOf } from "../evaluation/bootstrap.js";
import { meanDelta } from "../evaluation/budgets.js";
import { type Mode, MODES, type SummaryRecord } from "../record.js";
import { plainWordsOf } from "../text/plain-words.js";
import { overlaps } from "../text/span.js";
import { fingerprintOf } from "./fingerprint.js";
import { paced, type Records } from "./records.js";

export interface Paired {
  first: Estimate;
  second: Estimate;
  /** The second less the first, with both drawn from the same resamples of the documents. */
  difference: Estimate;
}

export interface RunComparison {
  /** Matched by their articles, whatever their ids and order. */
  documents: { shared: number; onlyFirst: number; onlySecond: number; sameSummary: number };
  /** What is counted: words, where the runs' tokenizers differ. */
  unit: Unit;
  shares: Record<Mode, Paired>;
  /** Over the documents with the same summary: how many went from each mode in the first run to each in the second. */
  changes: Record<Mode, Record<Mode, number>>;
  /** The mean Δ of the four tests, on the decisions that both runs evaluated. */
  methods: (Paired & { method: string; decisions: number })[];
}

type Unit = "token" | "word";
type Side = [first: Bootstrap, second: Bootstrap];

/** The little that is kept of a record of the first run. */
interface Digest {
  summary: string;
  /** The source's first ids, which tell tokenizers apart. */
  opening: number[];
  modes: Record<Unit, Mode[]>;
  /** By the decision's place in the summary, then by method. */
  deltas: Map<string, Map<string, number>>;
}

export async function compareRuns(
  first: Records,
  second: Records,
  { signal }: { signal?: AbortSignal } = {},
): Promise<RunComparison> {
  const waiting = new Map<string, Digest[]>();
  for await (const record of paced(first, signal)) {
    const article = articleOf(record);
    waiting.set(article, [...(waiting.get(article) ?? []), digestOf(record)]);
  }

  const tally = new PairTally();
  let onlySecond = 0;
  for await (const record of paced(second, signal)) {
    const [article, digest] = [articleOf(record), digestOf(record)];
    const others = waiting.get(article) ?? [];
    // A data set may have several summaries of one article.
    const [match] = others.splice(
      Math.max(
        0,
        others.findIndex(({ summary }) => summary === digest.summary),
      ),
      1,
    );
    if (match) tally.add(match, digest, drawsOf(article));
    else onlySecond++;
  }
  return tally.result([...waiting.values()].flat().length, onlySecond);
}

const articleOf = ({ source }: SummaryRecord): string => fingerprintOf(source.text);

function digestOf({ source, summary, decisions }: SummaryRecord): Digest {
  const words = plainWordsOf(summary.text).map(
    (word) => tellingToken(decisions.filter((token) => overlaps(token, word))).mode,
  );
  const visibleTo = (offset: number): number => summary.text.slice(0, offset).replace(/\s+/g, "").length;
  const deltas = decisions.flatMap(({ start, end, evaluation }) => {
    if (!evaluation) return [];
    const byMethod = Object.entries(evaluation).map(
      ([method, curves]) => [method, meanDelta(curves)] as const,
    );
    return [[`${visibleTo(start)} ${visibleTo(end)}`, new Map(byMethod)] as const];
  });
  return {
    summary: fingerprintOf(summary.text),
    opening: source.tokens.slice(0, 8).map(({ id }) => id),
    modes: { token: decisions.map(({ mode }) => mode), word: words },
    deltas: new Map(deltas),
  };
}

const byMode = <T>(valueOf: (index: number) => T): Record<Mode, T> =>
  Object.fromEntries(MODES.map((mode, i) => [mode, valueOf(i)])) as Record<Mode, T>;
const newSide = (): Side => [new Bootstrap(), new Bootstrap()];

function paired([first, second]: Side, quantity: number): Paired {
  const [a, b] = [first.mean(quantity), second.mean(quantity)];
  return { first: estimateOf(a), second: estimateOf(b), difference: estimateOf(difference(b, a)) };
}

/** Counts by token and by word, since only the last document settles which will do. */
class PairTally {
  readonly #shares = { token: newSide(), word: newSide() };
  readonly #changes = { token: byMode(() => byMode(() => 0)), word: byMode(() => byMode(() => 0)) };
  readonly #methods = new Map<string, Side>();
  #unit: Unit = "token";
  #sameSummary = 0;

  add(first: Digest, second: Digest, draws: number[]): void {
    const same = first.summary === second.summary;
    this.#sameSummary += Number(same);
    const otherIds = first.opening.some((id, i) => id !== (second.opening[i] ?? id));
    if (otherIds || (same && first.modes.token.length !== second.modes.token.length)) this.#unit = "word";

    for (const unit of ["token", "word"] as const) {
      const [before, after] = [first.modes[unit], second.modes[unit]];
      [before, after].forEach((modes, side) => {
        const sizes = MODES.map((mode) => modes.filter((own) => own === mode).length);
        this.#shares[unit][side].add(modes.length, sizes, draws);
      });
      if (same && before.length === after.length)
        before.forEach((mode, i) => this.#changes[unit][mode][after[i]]++);
    }
    if (same) this.#addDeltas(first, second, draws);
  }

  #addDeltas(first: Digest, second: Digest, draws: number[]): void {
    for (const method of new Set([...first.deltas.values()].flatMap((deltas) => [...deltas.keys()]))) {
      const places = [...first.deltas.keys()].filter((place) =>
        [first, second].every(({ deltas }) => deltas.get(place)?.has(method)),
      );
      if (places.length === 0) continue;
      if (!this.#methods.has(method)) this.#methods.set(method, newSide());
      [first, second].forEach(({ deltas }, side) => {
        const total = places.reduce((sum, place) => sum + deltas.get(place)!.get(method)!, 0);
        this.#methods.get(method)![side].add(places.length, [total], draws);
      });
    }
  }

  result(onlyFirst: number, onlySecond: number): RunComparison {
    const unit = this.#unit;
    const shared = this.#shares[unit][0].documents;
    if (shared === 0)
      throw new SumscopeError(
        "INVALID_INPUT",
        "The runs have no article in common, so there is nothing to compare.",
      );
    return {
      documents: { shared, onlyFirst, onlySecond, sameSummary: this.#sameSummary },
      unit,
      shares: byMode((quantity) => paired(this.#shares[unit], quantity)),
      changes: this.#changes[unit],
      methods: Array.from(this.#methods, ([method, side]) => ({
        method,
        decisions: side[0].decisions,
        ...paired(side, 0),
      })),
    };
  }
}
