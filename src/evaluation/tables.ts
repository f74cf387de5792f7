/** The paper's Tables 10 and 11, gathered from a stream of records in constant memory. */
import { methodNamed } from "../attribution/catalogue.js";
import type { Cost, Costs, Curves, SummaryRecord } from "../record/record.js";
import {
  Bootstrap,
  pairedDifference,
  drawsOf,
  type Estimate,
  estimateOf,
  type Resampled,
  totalsOf,
} from "./bootstrap.js";
import { BUDGETS, delta, meanDelta, type Test, TESTS } from "./budgets.js";

export interface TestResult {
  /** The NLL at each of the test's budgets. */
  curve: Estimate[];
  /** Signed so that more is better. */
  delta: Estimate;
  /** The leader's Δ less this one, on the same decisions. */
  behindLeader: Estimate;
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
  /** The mean of the four tests' Δ, and the leader's less this one. */
  overall: Estimate;
  behindLeader: Estimate;
}

export interface EvaluationTables {
  budgets: Record<Test, readonly number[]>;
  /** The evaluated methods, in the order of the settings, on the decisions that all of them have. */
  methods: MethodResult[];
  /** The one with the highest mean Δ. */
  leader?: string;
  /** By method, evaluated or not, and by stage. A method whose cost is unknown is left out. */
  costs: Record<string, TotalCost>;
}

export class EvaluationTally {
  /** By the list of methods that its decisions have. A continued run may have evaluated some on more than others. */
  readonly #groups = new Map<string, Map<string, Bootstrap>>();
  readonly #costs = new Map<string, TotalCost>();
  readonly #outsideMethods = new Set<string>();

  add({ id, settings, summary, decisions }: SummaryRecord): void {
    for (const method of settings.methods) if (!methodNamed(method)) this.#outsideMethods.add(method);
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
    const draws = drawsOf(settings.seed, id, summary.text);
    for (const [method, bootstrap] of group)
      bootstrap.add(
        shared.length,
        totalsOf(shared.map((evaluation) => quantitiesOf(evaluation[method]))),
        draws,
      );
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
    const all = Array.from(fullest, ([method, bootstrap]) => ({ method, bootstrap, ...meansOf(bootstrap) }));
    const [leader] = all.toSorted((a, b) => b.overall.value - a.overall.value);
    const methods = all.map(({ method, bootstrap: { decisions, documents }, tests, overall }) => ({
      method,
      decisions,
      documents,
      tests: byTest((test) => ({
        curve: tests[test].curve.map(estimateOf),
        delta: estimateOf(tests[test].delta),
        behindLeader: estimateOf(pairedDifference(leader.tests[test].delta, tests[test].delta)),
      })),
      overall: estimateOf(overall),
      behindLeader: estimateOf(pairedDifference(leader.overall, overall)),
    }));
    // Scores that came without a pass were computed elsewhere, at a cost that we cannot see.
    const known = [...this.#costs].filter(
      ([stage, { passes }]) => passes > 0 || !this.#outsideMethods.has(stage),
    );
    return {
      budgets: structuredClone(BUDGETS),
      methods,
      ...(leader && { leader: leader.method }),
      costs: Object.fromEntries(known),
    };
  }
}

/** One decision's row: for each test its curve and then its Δ, and last the mean Δ. */
function quantitiesOf(curves: Curves): number[] {
  return [...TESTS.flatMap((test) => [...curves[test], delta(test, curves[test])]), meanDelta(curves)];
}

/** Takes such a row apart again. */
function meansOf(bootstrap: Bootstrap): {
  tests: Record<Test, { curve: Resampled[]; delta: Resampled }>;
  overall: Resampled;
} {
  let quantity = 0;
  const next = (): Resampled => bootstrap.mean(quantity++);
  return { tests: byTest((test) => ({ curve: BUDGETS[test].map(next), delta: next() })), overall: next() };
}

function byTest<T>(valueOf: (test: Test) => T): Record<Test, T> {
  return Object.fromEntries(TESTS.map((test) => [test, valueOf(test)])) as Record<Test, T>;
}
