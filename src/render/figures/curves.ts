/** Draws the paper's Figure 3, for a run or for one decision, and each method's quality against its cost. */
import * as Plot from "@observablehq/plot";
import type { Estimate } from "../../evaluation/bootstrap.js";
import { BUDGETS, type Test } from "../../evaluation/budgets.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import { printable } from "../../text/printable.js";
import { type RunMethod, styleOf } from "./palette.js";

export interface Curve {
  method: string;
  /** The NLL at each budget. */
  estimates: Estimate[];
}

export interface MethodEstimate extends Estimate {
  method: string;
  seconds: number;
}

const INTERVAL = {
  y1: ({ interval }: Estimate) => interval?.[0],
  y2: ({ interval }: Estimate) => interval?.[1],
};

export const TEST_GUIDE: Record<Test, { name: string; axis: string; better: string }> = {
  dispTok: { name: "DispTok", axis: "Top tokens shown", better: "lower is better" },
  rmTok: { name: "RmTok", axis: "Top tokens masked", better: "higher is better" },
  dispSent: { name: "DispSent", axis: "Top sentences shown", better: "lower is better" },
  rmSent: { name: "RmSent", axis: "Top sentences removed", better: "higher is better" },
};

export interface Panel {
  test: Test;
  /** All of the run's methods, so that a method has the same style in every figure. */
  methods: readonly RunMethod[];
  width: number;
  height: number;
}

export function curvesOf({ methods }: EvaluationTables, test: Test): Curve[] {
  return methods.map(({ method, tests }) => ({ method, estimates: tests[test].curve }));
}

/** Returns the Δ and the cost of each method that was both evaluated and timed. */
export function timedEstimatesOf({ methods, costs }: EvaluationTables, test: Test): MethodEstimate[] {
  return methods
    .filter(({ method }) => Object.hasOwn(costs, method))
    .map(({ method, tests }) => {
      const { seconds, documents } = costs[method];
      return { method, seconds: seconds / documents, ...tests[test].delta };
    });
}

export function curvePanel(curves: readonly Curve[], panel: Panel): Plot.PlotOptions {
  const { name, axis, better } = TEST_GUIDE[panel.test];
  const budgets = BUDGETS[panel.test];
  const x = (_: Estimate, i: number): number => budgets[i];
  const styled = curves.map((curve) => ({ ...curve, ...styleOf(curve.method, panel.methods) }));
  return frame(panel, `${name}: ${better}`, {
    x: { type: "point", domain: budgets, padding: 0.15, label: axis, tickSize: 0 },
    y: { label: "NLL", zero: true },
    marks: [
      styled.map(({ estimates, colour }) =>
        Plot.areaY(estimates, { x, ...INTERVAL, fill: colour, fillOpacity: 0.11 }),
      ),
      styled.map(({ method, estimates, colour, symbol, dashes }) => [
        Plot.line(estimates, { x, y: "mean", stroke: colour, strokeWidth: 1.75, strokeDasharray: dashes }),
        Plot.dot(estimates, { x, y: "mean", fill: colour, symbol, r: 3, title: describe(method) }),
      ]),
    ],
  });
}

export function costPanel(estimates: readonly MethodEstimate[], panel: Panel): Plot.PlotOptions {
  // The scale is symlog, because a baseline costs nothing and a log scale cannot show 0.
  const positiveCosts = estimates.map((estimate) => estimate.seconds).filter((seconds) => seconds > 0);
  const powers = (positiveCosts.length > 0 ? positiveCosts : [1]).map(Math.log10);
  const [least, most] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const ticks = [0, ...Array.from({ length: most - least + 1 }, (_, i) => Number(`1e${least + i}`))];
  return frame(panel, `${TEST_GUIDE[panel.test].name}: up and left is better`, {
    x: {
      type: "symlog",
      constant: ticks[1] / 5,
      domain: [0, ticks.at(-1)],
      ticks: ticks.filter((_, i) => ticks.length <= 6 || i % 2 === 0),
      tickFormat: String,
      tickSize: 0,
      inset: 10,
      label: "Seconds for the evaluated decisions",
    },
    y: { label: "Δ", zero: true },
    marks: estimates.map((estimate) => {
      const { colour, symbol } = styleOf(estimate.method, panel.methods);
      const title = describe(estimate.method);
      return [
        Plot.ruleX([estimate], { x: "seconds", ...INTERVAL, stroke: colour, strokeOpacity: 0.6 }),
        Plot.dot([estimate], { x: "seconds", y: "mean", fill: colour, symbol, r: 4.5, title }),
      ];
    }),
  });
}

/** Draws a legend of the methods' names and symbols, in as many columns as fit. */
export function methodKey(
  shown: readonly string[],
  methods: readonly RunMethod[],
  width: number,
): Plot.PlotOptions {
  let [x, y] = [8, 10];
  const marks = shown.map((method) => {
    const room = 40 + 6.4 * method.length;
    if (x > 8 && x + room > width + 24) [x, y] = [8, y + 20];
    const place = { frameAnchor: "top-left", dx: x, dy: y } as const;
    const { colour, symbol } = styleOf(method, methods);
    x += room;
    return [
      Plot.dot([method], { ...place, fill: colour, symbol, r: 4 }),
      Plot.text([printable(method)], { ...place, dx: place.dx + 11, lineAnchor: "middle" }),
    ];
  });
  return { width, height: y + 12, margin: 0, marks, ariaLabel: "Methods" };
}

function frame({ width, height }: Panel, title: string, plot: Plot.PlotOptions): Plot.PlotOptions {
  const axis = { labelAnchor: "center", labelArrow: "none" } as const;
  const heading = { frameAnchor: "top-left", dx: -40, dy: -26, fontWeight: 600 } as const;
  return {
    width,
    height,
    marginTop: 30,
    marginRight: 12,
    marginBottom: 38,
    marginLeft: 42,
    ariaLabel: title,
    x: { ...axis, ...plot.x },
    y: { ...axis, grid: true, nice: true, ticks: 4, tickSize: 0, ...plot.y },
    marks: [Plot.text([title], heading), plot.marks],
  };
}

function describe(method: string): (estimate: Estimate) => string {
  return ({ mean }) => `${printable(method)}: ${mean.toFixed(2)}`;
}
