/** Renders the page's figures as SVG files for a paper: black on white, with no style sheet and no script. */
import * as Plot from "@observablehq/plot";
import { DOMParser } from "linkedom";
import { type Test, TESTS } from "../../evaluation/budgets.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import type { RunSeries } from "../../studies/compare.js";
import { costPanel, curvePanel, curvesOf, methodKey, timedEstimatesOf } from "./curves.js";
import { mapFigure, type MapPoint } from "./map.js";
import type { RunMethod } from "./palette.js";
import { seriesFigure } from "./series.js";

const MAP_WIDTH = 520;
const PANEL = { width: 240, height: 220 };

/** Returns the figures by name: `map`, and also `curves` and `costs` if the run has their data. */
export function svgFigures(
  points: readonly MapPoint[],
  evaluation: EvaluationTables,
  methods: readonly RunMethod[],
): Map<string, string> {
  const figures = new Map([["map", layOutPlots([[mapFigure(points, MAP_WIDTH, "white")]])]]);
  const fourPanels = (shown: { method: string }[], panel: (test: Test) => Plot.PlotOptions): string => {
    const names = shown.map(({ method }) => method);
    return layOutPlots([[methodKey(names, methods, TESTS.length * PANEL.width)], TESTS.map(panel)]);
  };
  if (evaluation.methods.length > 0) {
    const panel = (test: Test): Plot.PlotOptions =>
      curvePanel(curvesOf(evaluation, test), { test, methods, ...PANEL });
    figures.set("curves", fourPanels(evaluation.methods, panel));
  }
  const timed = timedEstimatesOf(evaluation, TESTS[0]);
  if (timed.length > 0) {
    const panel = (test: Test): Plot.PlotOptions =>
      costPanel(timedEstimatesOf(evaluation, test), { test, methods, ...PANEL });
    figures.set("costs", fourPanels(timed, panel));
  }
  return figures;
}

export function seriesSvg(series: RunSeries): string {
  return layOutPlots([[seriesFigure(series, MAP_WIDTH)]]);
}

/**
 * The members of a DOM element that this file uses. The code outside the page is compiled without DOM types.
 */
interface PlotElement {
  getAttribute(name: string): string;
  removeAttribute(name: string): void;
  querySelector(selector: string): { remove(): void };
  outerHTML: string;
}

/** Lays out rows of plots in one SVG document. */
function layOutPlots(rows: Plot.PlotOptions[][]): string {
  const document = new DOMParser().parseFromString("<html></html>", "text/html");
  const groups: string[] = [];
  let [width, height] = [0, 0];
  for (const row of rows) {
    let [left, tallest] = [0, 0];
    for (const options of row) {
      const plot = Plot.plot({ ...options, document }) as PlotElement;
      plot.querySelector("style").remove();
      for (const inherited of ["font-family", "font-size"]) plot.removeAttribute(inherited);
      groups.push(`<g transform="translate(${left},${height})">${plot.outerHTML}</g>`);
      left += Number(plot.getAttribute("width"));
      tallest = Math.max(tallest, Number(plot.getAttribute("height")));
    }
    [width, height] = [Math.max(width, left), height + tallest];
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" color="black" font-family="Helvetica, Arial, sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
${groups.join("\n")}
</svg>
`;
}
