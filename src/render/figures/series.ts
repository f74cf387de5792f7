/** Draws each mode's share over a series of runs, with its interval. */
import * as Plot from "@observablehq/plot";
import type { Mode } from "../../record/record.js";
import type { RunSeries } from "../../studies/compare.js";
import { printable } from "../../text/printable.js";
import { MODE_COLOURS, SYMBOLS } from "./palette.js";

const MODES = Object.keys(MODE_COLOURS) as Mode[];
const HEIGHT = 300;
/** The least distance between two modes' names at the right edge, as a share of the axis. */
const NAME_SPACING = 0.055;
const CHARACTER_WIDTH = 6.5;

export function seriesFigure({ runs, unit }: RunSeries, width: number): Plot.PlotOptions {
  const steps = runs.map(({ label }) => (label.trim() ? Number(label) : NaN));
  const isNumeric = steps.every(Number.isFinite) && new Set(steps).size === steps.length;
  const xs = isNumeric ? steps : [...runs.keys()];
  const curves = MODES.map((mode) => ({
    mode,
    points: runs
      .map(({ label, shares }, i) => ({ label: printable(label), x: xs[i], ...shares[mode] }))
      .sort((a, b) => a.x - b.x),
  }));
  const top = Math.max(...curves.flatMap(({ points }) => points.map((p) => p.interval?.[1] ?? p.share)));
  const labelWidth = CHARACTER_WIDTH * Math.max(...runs.map(({ label }) => label.length));
  const isSlanted = !isNumeric && labelWidth * runs.length > width - 110;
  const named = { type: "point", domain: xs, padding: 0.2, tickRotate: isSlanted ? -30 : 0 } as const;

  return {
    width,
    height: HEIGHT,
    marginTop: 26,
    marginRight: 58,
    marginBottom: isSlanted ? 30 + Math.min(labelWidth / 2, 90) : 30,
    marginLeft: isSlanted ? Math.max(46, Math.min(0.8 * labelWidth, width / 4)) : 46,
    ariaLabel: `Each mode's share of the ${unit}s, over the runs`,
    x: isNumeric
      ? { label: null, inset: 8, ticks: Math.floor(width / 90) }
      : { ...named, label: null, tickFormat: (run: number) => printable(runs[run].label) },
    y: {
      label: `Share of the ${unit}s`,
      labelArrow: "none",
      domain: [0, top],
      nice: true,
      grid: true,
      tickSize: 0,
      ticks: 5,
      tickFormat: "%",
    },
    marks: [
      curves.map(({ mode, points }, i) => {
        const colour = MODE_COLOURS[mode];
        type Point = (typeof points)[0];
        const band = {
          y1: ({ interval }: Point) => interval?.[0],
          y2: ({ interval }: Point) => interval?.[1],
        };
        const title = ({ label, share }: Point): string =>
          `${mode} in ${label}: ${(100 * share).toFixed(1)}%`;
        return [
          Plot.areaY(points, { x: "x", ...band, fill: colour, fillOpacity: 0.14 }),
          Plot.line(points, { x: "x", y: "share", stroke: colour, strokeWidth: 1.75 }),
          Plot.dot(points, { x: "x", y: "share", fill: colour, symbol: SYMBOLS[i], r: 3.5, title }),
        ];
      }),
      spreadNames(
        curves.map(({ mode, points }) => ({ mode, y: points.at(-1)!.share })),
        NAME_SPACING * top,
      ).map(({ mode, y }) =>
        Plot.text([mode], {
          y,
          frameAnchor: "right",
          textAnchor: "start",
          dx: 6,
          fill: MODE_COLOURS[mode],
          fontWeight: 600,
        }),
      ),
    ],
  };
}

/** Moves names up from their curves' ends until none covers another. */
function spreadNames<Name extends { y: number }>(names: Name[], spacing: number): Name[] {
  let below = -Infinity;
  return names
    .sort((a, b) => a.y - b.y)
    .map((name) => ({ ...name, y: (below = Math.max(name.y, below + spacing)) }));
}
