/** The methods' means and ratios. Their intervals come from resampling the documents, for all methods alike. */
import { drawsOf, type Estimate, estimateOf } from "../evaluation/bootstrap.js";
import type { Measurement } from "./measurements.js";
import type { Timing, MethodTrial } from "./trial.js";

/** A 95% confidence interval, or null for a single document. */
type Interval = Estimate["interval"];

/** Each figure is summed over the documents, except the peaks. */
export interface Totals extends Timing {
  perDocument: Record<"seconds" | "gflop" | "passes", Estimate>;
}

/** How many times as much the first method takes as another: of time, of arithmetic, and of working memory at the peak. */
export interface Ratios {
  speedup: number;
  speedupInterval: Interval;
  arithmeticRatio: number;
  arithmeticRatioInterval: Interval;
  memoryRatio: number;
  memoryRatioInterval: Interval;
}

export interface MethodCosts extends Totals, Ratios {
  method: string;
  extrapolated: boolean;
  /** The two stages of an `s+` method: sentence probing, then the method on the chosen sentences. */
  stages?: { probing: Totals; attribution: Totals };
  /** The mean NLL at each budget. */
  dispTok: number[] | null;
  dispTokIntervals: Interval[] | null;
}

/** `plain` and `twoStage` are the first two of the `methods`, and the ratios are the second's. */
export interface MethodComparison extends Ratios {
  /** The number of documents that had a decision to explain. */
  documents: number;
  decisions: number;
  plain: MethodCosts;
  twoStage: MethodCosts;
  methods: MethodCosts[];
}

/** Computes a statistic for a resample, which holds each document the given number of times. */
type Statistic = (counts: number[]) => number;

const total =
  (values: number[]): Statistic =>
  (counts) =>
    values.reduce((sum, value, i) => sum + counts[i] * value, 0);
const peak =
  (values: number[]): Statistic =>
  (counts) =>
    values.reduce((most, value, i) => (counts[i] > 0 ? Math.max(most, value) : most), 0);
const ratio =
  (above: Statistic, below: Statistic): Statistic =>
  (counts) =>
    above(counts) / below(counts);

const column = (timings: Timing[], name: keyof Timing): number[] => timings.map((timing) => timing[name]);

/** Every measurement has a trial of each method. */
export function compareMethods(methods: string[], measurements: Measurement[]): MethodComparison {
  const once = measurements.map(() => 1);
  const draws = measurements.map(({ document }) => drawsOf(document));
  const samples = draws[0].map((_, resample) => draws.map((own) => own[resample]));
  const estimate = (statistic: Statistic): Estimate =>
    estimateOf({
      value: statistic(once),
      resamples: Float64Array.from(samples, statistic),
      documents: once.length,
    });
  const decisions = total(measurements.map(({ decisions }) => decisions));

  function totalsOf(timings: Timing[]): Totals {
    const mean = (name: keyof Timing): Estimate => estimate(ratio(total(column(timings, name)), total(once)));
    return {
      ...sumOf(timings),
      perDocument: { seconds: mean("seconds"), gflop: mean("gflop"), passes: mean("passes") },
    };
  }

  function ratiosOf(first: Timing[], other: Timing[]): Ratios {
    function of(name: keyof Timing, over: typeof total): [number, Interval] {
      const statistic = ratio(over(column(first, name)), over(column(other, name)));
      // A method that runs no pass has no such ratio.
      return [statistic(once), Number.isFinite(statistic(once)) ? estimate(statistic).interval : null];
    }
    const [speedup, speedupInterval] = of("seconds", total);
    const [arithmeticRatio, arithmeticRatioInterval] = of("gflop", total);
    const [memoryRatio, memoryRatioInterval] = of("peakBytes", peak);
    return {
      speedup,
      speedupInterval,
      arithmeticRatio,
      arithmeticRatioInterval,
      memoryRatio,
      memoryRatioInterval,
    };
  }

  const trialsOf = (method: number): MethodTrial[] => measurements.map(({ trials }) => trials[method]);
  const wholes = methods.map((_, i) =>
    trialsOf(i).map(({ probing, attribution }) => sumOf(probing ? [probing, attribution] : [attribution])),
  );
  const ratios = wholes.map((whole) => ratiosOf(wholes[0], whole));
  const sides = methods.map((method, i): MethodCosts => {
    const trials = trialsOf(i);
    const curve = trials[0].dispTok?.map((_, at) =>
      estimate(ratio(total(trials.map(({ dispTok }) => dispTok![at])), decisions)),
    );
    const stage = (name: "probing" | "attribution"): Totals => totalsOf(trials.map((trial) => trial[name]!));
    return {
      method,
      extrapolated: !curve,
      ...totalsOf(wholes[i]),
      ...ratios[i],
      ...(trials.every(({ probing }) => probing) && {
        stages: { probing: stage("probing"), attribution: stage("attribution") },
      }),
      dispTok: curve?.map(({ mean }) => mean) ?? null,
      dispTokIntervals: curve?.map(({ interval }) => interval) ?? null,
    };
  });
  const [plain, twoStage] = sides;
  return {
    documents: once.length,
    decisions: decisions(once),
    ...ratios[1],
    plain,
    twoStage,
    methods: sides,
  };
}

function sumOf(timings: Timing[]): Timing {
  const once = timings.map(() => 1);
  const of = (name: keyof Timing, over: typeof total): number => over(column(timings, name))(once);
  return {
    seconds: of("seconds", total),
    gflop: of("gflop", total),
    passes: of("passes", total),
    peakBytes: of("peakBytes", peak),
    largestBatch: of("largestBatch", peak),
  };
}
