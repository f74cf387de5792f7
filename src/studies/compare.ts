/** Two runs side by side, on the articles that both have. */
import { tellingToken } from "../ablation/regions.js";
import { SumscopeError } from "../base/errors.js";
import { Bootstrap, pairedDifference, drawsOf, type Estimate, estimateOf } from "../evaluation/bootstrap.js";
import { meanDelta } from "../evaluation/budgets.js";
import { validateOptions } from "../options/validate.js";
import { abortSignal } from "../options/values.js";
import { type Mode, MODES, type SummaryRecord } from "../record/record.js";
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
  /** The tokens or words that changed mode there, in the second run's order. */
  changed: ModeChange[];
  /** The mean Δ of the four tests, on the decisions that both runs evaluated. */
  methods: (Paired & { method: string; decisions: number })[];
}

/** Each pair is the first run's, then the second's. */
export interface ModeChange {
  ids: [string, string];
  /** A word's is the token that gives it its mode. */
  decisions: [number, number];
  text: string;
  modes: [Mode, Mode];
}

/** One article in both runs. */
export interface DocumentPair {
  ids: [string, string];
  /** Present if the summaries are the same: the decisions that stand for the same token or word. */
  decisions?: [number, number][];
}

const UNITS = ["token", "word"] as const;
type Unit = (typeof UNITS)[number];
type BootstrapPair = [first: Bootstrap, second: Bootstrap];

/** The little that is kept of a record of the first run. */
interface Digest {
  id: string;
  summary: string;
  /** The source's first ids, which tell tokenizers apart. */
  opening: number[];
  /** By decision. */
  modes: Mode[];
  /** The decision that stands for each token, and for each word. */
  units: Record<Unit, number[]>;
  /** By the decision's place in the summary, then by method. */
  deltas: Map<string, Map<string, number>>;
}

export async function compareRuns(
  first: Records,
  second: Records,
  options: { signal?: AbortSignal } = {},
): Promise<RunComparison> {
  const { signal } = validateOptions("compareRuns", options, { signal: abortSignal });
  const comparer = new Comparer();
  for await (const record of paced(first, signal)) comparer.addFirst(record);
  for await (const record of paced(second, signal)) comparer.addSecond(record);
  const comparison = comparer.result();
  if (comparison) return comparison;
  throw new SumscopeError(
    "INVALID_INPUT",
    "The runs have no article in common, so there is nothing to compare.",
  );
}

function condenseRecord({ id, source, summary, decisions }: SummaryRecord): Digest {
  const words = plainWordsOf(summary.text).map((word) =>
    decisions.indexOf(tellingToken(decisions.filter((token) => overlaps(token, word)))),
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
    id,
    summary: fingerprintOf(summary.text),
    opening: source.tokens.slice(0, 8).map(({ id }) => id),
    modes: decisions.map(({ mode }) => mode),
    units: { token: [...decisions.keys()], word: words },
    deltas: new Map(deltas),
  };
}

/** For two digests of one summary. Units that differ in number cannot be paired. */
function aligned({ units: first }: Digest, { units: second }: Digest, unit: Unit): [number, number][] {
  if (first[unit].length !== second[unit].length) return [];
  return first[unit].map((decision, i) => [decision, second[unit][i]]);
}

const byMode = <T>(valueOf: (index: number) => T): Record<Mode, T> =>
  Object.fromEntries(MODES.map((mode, i) => [mode, valueOf(i)])) as Record<Mode, T>;
const newSide = (): BootstrapPair => [new Bootstrap(), new Bootstrap()];

function paired([first, second]: BootstrapPair, quantity: number): Paired {
  const [a, b] = [first.mean(quantity), second.mean(quantity)];
  return { first: estimateOf(a), second: estimateOf(b), difference: estimateOf(pairedDifference(b, a)) };
}

/** Takes all of the first run, then the second. It counts by token and by word, since only the last document settles which will do. */
export class Comparer {
  /** The first run's documents that have no match yet, by article. */
  readonly #waiting = new Map<string, Digest[]>();
  readonly #shares = { token: newSide(), word: newSide() };
  readonly #changes = { token: byMode(() => byMode(() => 0)), word: byMode(() => byMode(() => 0)) };
  readonly #changed = { token: [] as ModeChange[], word: [] as ModeChange[] };
  readonly #methods = new Map<string, BootstrapPair>();
  #unit: Unit = "token";
  #sameSummary = 0;
  #onlySecond = 0;

  addFirst(record: SummaryRecord): void {
    const article = fingerprintOf(record.source.text);
    this.#waiting.set(article, [...(this.#waiting.get(article) ?? []), condenseRecord(record)]);
  }

  /** Gives the record's match in the first run, if it has one. */
  addSecond(record: SummaryRecord): DocumentPair | undefined {
    const [article, second] = [fingerprintOf(record.source.text), condenseRecord(record)];
    const others = this.#waiting.get(article) ?? [];
    // A data set may have several summaries of one article.
    const twin = others.findIndex(({ summary }) => summary === second.summary);
    const [first] = others.splice(Math.max(0, twin), 1);
    if (!first) return void this.#onlySecond++;

    const same = twin >= 0;
    const otherIds = first.opening.some((id, i) => id !== (second.opening[i] ?? id));
    const ownUnit = otherIds || (same && first.modes.length !== second.modes.length) ? "word" : "token";
    if (ownUnit === "word") this.#unit = "word";
    const draws = drawsOf(article);
    this.#addShares(first, second, draws);
    const ids: [string, string] = [first.id, second.id];
    if (!same) return { ids };

    this.#sameSummary++;
    this.#addChanges(first, second, record);
    this.#addDeltas(first, second, draws);
    return { ids, decisions: aligned(first, second, ownUnit) };
  }

  #addShares(first: Digest, second: Digest, draws: number[]): void {
    for (const unit of UNITS) {
      [first, second].forEach(({ modes, units }, side) => {
        const sizes = MODES.map((mode) => units[unit].filter((decision) => modes[decision] === mode).length);
        this.#shares[unit][side].add(units[unit].length, sizes, draws);
      });
    }
  }

  #addChanges(first: Digest, second: Digest, { summary, decisions: tokens }: SummaryRecord): void {
    for (const unit of UNITS) {
      const spans = unit === "word" ? plainWordsOf(summary.text) : tokens;
      aligned(first, second, unit).forEach((decisions, i) => {
        const [from, to] = [first.modes[decisions[0]], second.modes[decisions[1]]];
        this.#changes[unit][from][to]++;
        if (from === to) return;
        const text = summary.text.slice(spans[i].start, spans[i].end);
        this.#changed[unit].push({ ids: [first.id, second.id], decisions, text, modes: [from, to] });
      });
    }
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

  /** Undefined if the runs have no article in common. */
  result(): RunComparison | undefined {
    const unit = this.#unit;
    const shared = this.#shares[unit][0].documents;
    if (shared === 0) return undefined;
    const onlyFirst = [...this.#waiting.values()].flat().length;
    return {
      documents: { shared, onlyFirst, onlySecond: this.#onlySecond, sameSummary: this.#sameSummary },
      unit,
      shares: byMode((quantity) => paired(this.#shares[unit], quantity)),
      changes: this.#changes[unit],
      changed: this.#changed[unit],
      methods: Array.from(this.#methods, ([method, side]) => ({
        method,
        decisions: side[0].decisions,
        ...paired(side, 0),
      })),
    };
  }
}
