/** The page's figures as files for a paper: black on white, with no style sheet and no script. */
import * as Plot from "@observablehq/plot";
import { DOMParser } from "linkedom";
import { type Test, TESTS } from "../../evaluation/budgets.js";
import type { EvaluationTables } from "../../evaluation/tables.js";
import { costPanel, curvePanel, curvesOf, methodKey, offersOf } from "./curves.js";
import { mapFigure, type MapPoint } from "./map.js";
import type { RunMethod } from "./palette.js";

const MAP_WIDTH = 520;
const PANEL = { width: 240, height: 220 };

/** By name: `map`, and where the run has them, `curves` and `costs`. */
export function svgFigures(
  points: readonly MapPoint[],
  evaluation: EvaluationTables,
  methods: readonly RunMethod[],
): Map<string, string> {
  const figures = new Map([["map", sheet([[mapFigure(points, MAP_WIDTH, "white")]])]]);
  const fourPanels = (shown: { method: string }[], panel: (test: Test) => Plot.PlotOptions): string => {
    const names = shown.map(({ method }) => method);
    return sheet([[methodKey(names, methods, TESTS.length * PANEL.width)], TESTS.map(panel)]);
  };
  if (evaluation.methods.length > 0) {
    const panel = (test: Test): Plot.PlotOptions =>
      curvePanel(curvesOf(evaluation, test), { test, methods, ...PANEL });
    figures.set("curves", fourPanels(evaluation.methods, panel));
  }
  const timed = offersOf(evaluation, TESTS[0]);
  if (timed.length > 0) {
    const panel = (test: Test): Plot.PlotOptions =>
      costPanel(offersOf(evaluation, test), { test, methods, ...PANEL });
    figures.set("costs", fourPanels(timed, panel));
  }
  return figures;
}

/** As much of an element as is used here. This side of the project has no DOM types. */
interface Drawing {
  getAttribute(name: string): string;
  removeAttribute(name: string): void;
  querySelector(selector: string): { remove(): void };
  outerHTML: string;
}

/** Lays out rows of plots in one SVG document. */
function sheet(rows: Plot.PlotOptions[][]): string {
  const document = new DOMParser().parseFromString("<html></html>", "text/html");
  const groups: string[] = [];
  let [width, height] = [0, 0];
  for (const row of rows) {
    let [left, tallest] = [0, 0];
    for (const options of row) {
      const plot = Plot.plot({ ...options, document }) as Drawing;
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
