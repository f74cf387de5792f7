/** The paper's Tables 10 and 11, gathered from a stream of records in constant memory. */
import { seededUniforms } from "../random.js";
import type { Cost, Costs, Curves, SummaryRecord } from "../record.js";
import { BUDGETS, delta, type Test, TESTS } from "./budgets.js";

/** A mean over decisions. */
export interface Estimate {
  mean: number;
  /** 95%, from resampling documents. Null for a single document. */
  interval: [number, number] | null;
}

export interface TestResult {
  /** The NLL at each of the test's budgets. */
  curve: Estimate[];
  /** Signed so that more is better. */
  delta: Estimate;
}

/** A sum over the documents whose cost is known. */
export interface TotalCost extends Cost {
  documents: number;
}

export interface MethodResult {
  method: string;
  decisions: number;
  documents: number;
  tests: Record<Test, TestResult>;
}

export interface EvaluationTables {
  budgets: Record<Test, readonly number[]>;
  /** The evaluated methods, in the order of the settings, on the decisions that all of them have. */
  methods: MethodResult[];
  /** By method, evaluated or not, and by stage. */
  costs: Record<string, TotalCost>;
}

const RESAMPLES = 2000;

export class EvaluationTally {
  /** By the list of methods that its decisions have. A continued run may have evaluated some on more than others. */
  readonly #groups = new Map<string, Map<string, Bootstrap>>();
  readonly #costs = new Map<string, TotalCost>();

  add({ id, settings, summary, decisions }: SummaryRecord): void {
    const evaluations = decisions.flatMap(({ evaluation }) => (evaluation ? [evaluation] : []));
    const has = (evaluation: object): string[] =>
      settings.methods.filter((name) => Object.hasOwn(evaluation, name));
    const methods = evaluations.map(has).reduce((most, own) => (own.length > most.length ? own : most), []);
    if (methods.length === 0) return;
    const shared = evaluations.filter((evaluation) =>
      methods.every((name) => Object.hasOwn(evaluation, name)),
    );

    const key = JSON.stringify(methods.toSorted());
    const group = this.#groups.get(key) ?? new Map(methods.map((method) => [method, new Bootstrap()]));
    this.#groups.set(key, group);
    // Every method sees the same resamples, and they depend on the document, not on its turn.
    const weights = seededUniforms(RESAMPLES, "bootstrap", settings.seed, id, summary.text).map(poisson);
    for (const [method, bootstrap] of group) {
      bootstrap.add(
        shared.map((evaluation) => quantitiesOf(evaluation[method])),
        weights,
      );
    }
  }

  /** Takes one document's costs. */
  addCosts(costs: Costs): void {
    for (const [stage, cost] of Object.entries(costs)) {
      const total = this.#costs.get(stage) ?? { seconds: 0, passes: 0, gflop: 0, documents: 0 };
      this.#costs.set(stage, {
        seconds: total.seconds + cost.seconds,
        passes: total.passes + cost.passes,
        gflop: total.gflop + cost.gflop,
        documents: total.documents + 1,
      });
    }
  }

  result(): EvaluationTables {
    const [fullest = []] = [...this.#groups.values()].sort((a, b) => b.size - a.size);
    const methods = Array.from(fullest, ([method, bootstrap]) => {
      const { decisions, documents } = bootstrap;
      return { method, decisions, documents, tests: testsOf(bootstrap.estimates()) };
    });
    return { budgets: structuredClone(BUDGETS), methods, costs: Object.fromEntries(this.#costs) };
  }
}

/** One decision's row: for each test its curve, then its Δ. */
function quantitiesOf(curves: Curves): number[] {
  return TESTS.flatMap((test) => [...curves[test], delta(test, curves[test])]);
}

function testsOf(row: Estimate[]): Record<Test, TestResult> {
  const tests = TESTS.map((test) => [
    test,
    { curve: row.splice(0, BUDGETS[test].length), delta: row.shift() },
  ]);
  return Object.fromEntries(tests) as Record<Test, TestResult>;
}

/**
 * A Poisson bootstrap: each resample holds each document a Poisson(1) number of times, which can be drawn
 * as the document goes by. A document's decisions stay together, since they are not independent.
 */
class Bootstrap {
  decisions = 0;
  documents = 0;
  readonly #totals: number[] = []; // [quantity]
  readonly #resampledTotals: Float64Array[] = []; // [quantity][resample]
  readonly #resampledDecisions = new Float64Array(RESAMPLES);

  /** Takes one document: a row for each decision, and how often each resample draws the document. */
  add(rows: number[][], weights: number[]): void {
    this.decisions += rows.length;
    this.documents++;
    addWeighted(this.#resampledDecisions, rows.length, weights);
    for (const quantity of rows[0].keys()) {
      const total = rows.reduce((sum, row) => sum + row[quantity], 0);
      this.#totals[quantity] = (this.#totals[quantity] ?? 0) + total;
      addWeighted((this.#resampledTotals[quantity] ??= new Float64Array(RESAMPLES)), total, weights);
    }
  }

  estimates(): Estimate[] {
    return this.#totals.map((total, quantity) => {
      const means = this.#resampledTotals[quantity]
        .map((resampled, i) => resampled / this.#resampledDecisions[i])
        .filter((_, i) => this.#resampledDecisions[i] > 0)
        .sort();
      const tail = Math.floor(0.025 * means.length);
      return {
        mean: rounded(total / this.decisions),
        interval: this.documents > 1 ? [rounded(means[tail]), rounded(means[means.length - 1 - tail])] : null,
      };
    });
  }
}

function addWeighted(sums: Float64Array, value: number, weights: number[]): void {
  for (let i = 0; i < sums.length; i++) sums[i] += weights[i] * value;
}

/** The inverse of Poisson(1)'s distribution function. */
function poisson(uniform: number): number {
  let count = 0;
  for (let mass = Math.exp(-1); uniform >= mass; mass /= ++count) uniform -= mass;
  return count;
}

/** Drops the digits that the order of addition decides. */
function rounded(value: number): number {
  return Number(value.toFixed(8)) + 0;
}
