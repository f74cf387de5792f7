/** Runs side by side, on the articles that all of them have. */
import { refuse, SumscopeError } from "../base/errors.js";
import { Bootstrap, pairedDifference, drawsOf, type Estimate, estimateOf } from "../evaluation/bootstrap.js";
import { validateOptions } from "../options/validate.js";
import { abortSignal } from "../options/values.js";
import { type Mode, MODES, type SummaryRecord } from "../record/record.js";
import { type Detail, type Digest, digestOf, type Unit, UNITS } from "./digest.js";
import { Matcher } from "./matching.js";
import { inTurns, type Records } from "./records.js";

/** Any number of runs, such as the checkpoints of one training. */
export interface RunSeries {
  /** `unmatched` counts, for each run, the documents that some other run lacks. */
  documents: { shared: number; unmatched: number[]; sameSummary: number };
  /** What is counted: words, where the runs' tokenizers differ. */
  unit: Unit;
  /** Every run's intervals come from the same resamples of the documents. */
  runs: { label: string; shares: Record<Mode, Share> }[];
  /** Each mode's share in the last run, less its share in the first. */
  difference: Record<Mode, Share>;
}

export interface Share {
  share: number;
  /** 95%. It is null for a single document. */
  interval: Estimate["interval"];
}

export interface Paired {
  first: Estimate;
  second: Estimate;
  /** The second less the first, with both drawn from the same resamples of the documents. */
  difference: Estimate;
}

/** Two runs, which are also compared decision by decision. */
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

export async function compareRuns(
  first: Records,
  second: Records,
  options: { signal?: AbortSignal } = {},
): Promise<RunComparison> {
  const { signal } = validateOptions("compareRuns", options, { signal: abortSignal });
  return (await compare([first, second], signal)).ofTwo();
}

export async function compareSeries(
  runs: { label: string; records: Records }[],
  options: { signal?: AbortSignal } = {},
): Promise<RunSeries> {
  const { signal } = validateOptions("compareSeries", options, { signal: abortSignal });
  const comparer = await compare(
    runs.map(({ records }) => records),
    signal,
  );
  return comparer.series(runs.map(({ label }) => label));
}

/** Reads the runs in turns, so that a document is let go as soon as every run has had it. */
export async function compare(runs: Records[], signal?: AbortSignal): Promise<Comparer> {
  if (runs.length < 2) refuse("Give at least two runs to compare.");
  const comparer = new Comparer(runs.length);
  for await (const [run, record] of inTurns(runs, signal)) comparer.add(run, record);
  if (comparer.finish()) return comparer;
  throw new SumscopeError(
    "INVALID_INPUT",
    "The runs have no article in common, so there is nothing to compare.",
  );
}

/** A bootstrap for each run. */
type Bootstraps = Bootstrap[];

const byMode = <T>(valueOf: (index: number) => T): Record<Mode, T> =>
  Object.fromEntries(MODES.map((mode, i) => [mode, valueOf(i)])) as Record<Mode, T>;
const byUnit = <T>(make: () => T): Record<Unit, T> => ({ token: make(), word: make() });
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const shareOf = ({ mean, interval }: Estimate): Share => ({ share: mean, interval });

/** Of the first run and the last. */
function paired(runs: Bootstraps, quantity: number): Paired {
  const [a, b] = [runs[0].mean(quantity), runs.at(-1)!.mean(quantity)];
  return { first: estimateOf(a), second: estimateOf(b), difference: estimateOf(pairedDifference(b, a)) };
}

/** Takes the runs' records in any order. It counts by token and by word, since only the last document settles which will do. */
export class Comparer {
  readonly #matcher: Matcher<Digest>;
  /** How many records each run has had. */
  readonly #read: number[];
  readonly #shares: Record<Unit, Bootstraps>;
  readonly #changes = byUnit(() => byMode(() => byMode(() => 0)));
  readonly #changed = byUnit((): { place: number; change: ModeChange }[] => []);
  readonly #methods = new Map<string, Bootstraps>();
  #unit: Unit = "token";
  #sameSummary = 0;
  #unmatched: number[] = [];

  /** `onMatch` gets the ids that one article has in the runs. */
  constructor(
    private readonly runs: number,
    private readonly onMatch?: (ids: string[]) => void,
  ) {
    this.#matcher = new Matcher(runs);
    this.#read = Array<number>(runs).fill(0);
    this.#shares = byUnit(() => this.#newBootstraps());
  }

  add(run: number, record: SummaryRecord): void {
    const match = this.#matcher.add(run, digestOf(record, this.#read[run]++, this.runs === 2));
    if (match) this.#count(match);
  }

  /** Call it after the last record. It returns whether the runs have any article in common. */
  finish(): boolean {
    const { matches, unmatched } = this.#matcher.finish();
    for (const match of matches) this.#count(match);
    this.#unmatched = unmatched;
    return this.#shares.token[0].documents > 0;
  }

  series(labels: string[]): RunSeries {
    const [unit, runs] = [this.#unit, this.#shares[this.#unit]];
    return {
      documents: { shared: runs[0].documents, unmatched: this.#unmatched, sameSummary: this.#sameSummary },
      unit,
      runs: runs.map((run, i) => ({
        label: labels[i],
        shares: byMode((mode) => shareOf(estimateOf(run.mean(mode)))),
      })),
      difference: byMode((mode) => shareOf(paired(runs, mode).difference)),
    };
  }

  ofTwo(): RunComparison {
    const [unit, runs] = [this.#unit, this.#shares[this.#unit]];
    const [onlyFirst, onlySecond] = this.#unmatched;
    return {
      documents: { shared: runs[0].documents, onlyFirst, onlySecond, sameSummary: this.#sameSummary },
      unit,
      shares: byMode((mode) => paired(runs, mode)),
      changes: this.#changes[unit],
      changed: this.#changed[unit].sort((a, b) => a.place - b.place).map(({ change }) => change),
      methods: Array.from(this.#methods, ([method, sides]) => ({
        method,
        decisions: sides[0].decisions,
        ...paired(sides, 0),
      })),
    };
  }

  #newBootstraps(): Bootstraps {
    return Array.from({ length: this.runs }, () => new Bootstrap());
  }

  #count(match: Digest[]): void {
    this.onMatch?.(match.map(({ id }) => id));
    const [first, second] = match;
    if (match.some((other) => isTokenizedOtherwise(first, other))) this.#unit = "word";
    const draws = drawsOf(first.article);
    for (const unit of UNITS)
      match.forEach(({ counts }, run) => this.#shares[unit][run].add(sum(counts[unit]), counts[unit], draws));
    if (match.some(({ summary }) => summary !== first.summary)) return;

    this.#sameSummary++;
    if (!first.detail || !second.detail) return;
    this.#addChanges([first.id, second.id], first.detail, second.detail, second.place);
    this.#addDeltas(first.detail, second.detail, draws);
  }

  #addChanges(ids: [string, string], first: Detail, second: Detail, place: number): void {
    for (const unit of UNITS) {
      // Units that differ in number cannot be paired.
      if (first.units[unit].length !== second.units[unit].length) continue;
      first.units[unit].forEach((from, i) => {
        const to = second.units[unit][i];
        this.#changes[unit][from.mode][to.mode]++;
        if (from.mode === to.mode) return;
        const text = second.text.slice(to.start, to.end);
        this.#changed[unit].push({
          place,
          change: { ids, decisions: [from.decision, to.decision], text, modes: [from.mode, to.mode] },
        });
      });
    }
  }

  #addDeltas(first: Detail, second: Detail, draws: number[]): void {
    for (const method of new Set([...first.deltas.values()].flatMap((deltas) => [...deltas.keys()]))) {
      const places = [...first.deltas.keys()].filter((place) =>
        [first, second].every(({ deltas }) => deltas.get(place)?.has(method)),
      );
      if (places.length === 0) continue;
      if (!this.#methods.has(method)) this.#methods.set(method, this.#newBootstraps());
      [first, second].forEach(({ deltas }, run) => {
        const total = sum(places.map((place) => deltas.get(place)!.get(method)!));
        this.#methods.get(method)![run].add(places.length, [total], draws);
      });
    }
  }
}

function isTokenizedOtherwise(first: Digest, other: Digest): boolean {
  if (first.opening.some((id, i) => id !== (other.opening[i] ?? id))) return true;
  return first.summary === other.summary && sum(first.counts.token) !== sum(other.counts.token);
}
