/** The paper's Figure 2. The page and the SVG file are both drawn from this description. */
import * as Plot from "@observablehq/plot";
import { FAR, NEAR } from "../../ablation/regions.js";
import type { Mode } from "../../record/record.js";
import { MODE_COLOURS, SENTENCE_RAMP, UNPROBED_COLOUR } from "./palette.js";

export interface MapPoint {
  x: number;
  y: number;
  /** Null without sentence probing. */
  maxSentence: number | null;
}

/**
 * A group of decisions too close together to draw separately. It has their mean values, and a radius that
 * grows with their number.
 */
export interface Dot extends MapPoint {
  radius: number;
}

export const REGIONS = {
  LM: { x1: 0, x2: NEAR, y1: 0, y2: NEAR, origin: "language" },
  CTX: { x1: NEAR, x2: 2, y1: NEAR, y2: 2, origin: "article" },
  PT: { x1: 0, x2: NEAR, y1: FAR, y2: 2, origin: "pre-training" },
  FT: { x1: FAR, x2: 2, y1: 0, y2: NEAR, origin: "fine-tuning" },
};

const CELLS = 200;
const BINS = 40;
const TICKS = [0, 0.5, 1, 1.5, 2];
const MARGINS = { marginLeft: 46, marginRight: 2, marginTop: 8, marginBottom: 42 };
const INSET = 0.04;
// The histograms and the colour key lie outside the square of distances, but use the same coordinates.
const BARS = { from: 2.06, length: 0.24 };
const KEY = { left: 1.4, right: 1.92, bottom: 2.4, top: 2.435, steps: 32 };

/**
 * Merges the decisions in each cell of a fine grid, so that a figure's size is bounded and no dot hides many
 * others.
 */
export function dotsOf(points: readonly MapPoint[], width: number): Dot[] {
  const cells = new Map<number, Record<keyof MapPoint | "count" | "probed", number>>();
  for (const { x, y, maxSentence } of points) {
    const key = binOf(x, CELLS) * CELLS + binOf(y, CELLS);
    const sums = cells.get(key) ?? { x: 0, y: 0, maxSentence: 0, count: 0, probed: 0 };
    sums.x += x;
    sums.y += y;
    sums.maxSentence += maxSentence ?? 0;
    sums.probed += Number(maxSentence !== null);
    sums.count++;
    cells.set(key, sums);
  }
  const smallest = Math.sqrt(width / 640) * Math.min(4.5, Math.max(1, 13 / cells.size ** 0.25));
  return Array.from(cells.values())
    .sort((a, b) => a.count - b.count)
    .map(({ x, y, maxSentence, count, probed }) => ({
      x: x / count,
      y: y / count,
      maxSentence: probed > 0 ? maxSentence / probed : null,
      radius: smallest * (1 + 0.28 * Math.log(count)),
    }));
}

/**
 * Describes the map without its dots, which the page paints on a canvas. `paper` is the background colour.
 */
export function mapFrame(points: readonly MapPoint[], width: number, paper: string): Plot.PlotOptions {
  const regions = Object.entries(REGIONS).map(([mode, box]) => ({ mode: mode as Mode, ...box }));
  const colour = ({ mode }: { mode: Mode }): string => MODE_COLOURS[mode];
  const name = {
    x: ({ x1, x2 }: (typeof regions)[0]) => (x1 + x2) / 2,
    y: ({ y1, y2 }: (typeof regions)[0]) => (y1 + y2) / 2,
    fill: "currentColor",
    stroke: paper,
    strokeWidth: 3,
  };
  const tick = { ticks: TICKS, tickSize: 0, tickPadding: 4, tickFormat: String };
  const [right, top] = [BARS.from + BARS.length, KEY.top];
  const unit = (width - MARGINS.marginLeft - MARGINS.marginRight) / (right + INSET);
  return {
    width,
    height: Math.round(unit * (top + INSET)) + MARGINS.marginTop + MARGINS.marginBottom,
    ...MARGINS,
    ariaLabel: `Map of ${points.length} decisions`,
    x: { domain: [-INSET, right] },
    y: { domain: [-INSET, top] },
    r: { type: "identity" },
    color: {
      type: "linear",
      domain: [0, 1],
      range: SENTENCE_RAMP,
      interpolate: "lab",
      unknown: UNPROBED_COLOUR,
    },
    marks: [
      Plot.axisX({
        ...tick,
        label: "Distance from the language model, LM∅ →",
        labelAnchor: "center",
        labelArrow: "none",
        labelOffset: 36,
      }),
      Plot.axisY({
        ...tick,
        label: "Distance from the summarizer with no article, S∅ →",
        labelAnchor: "center",
        labelArrow: "none",
      }),
      Plot.rect([0], { x1: 0, x2: 2, y1: 0, y2: 2, stroke: "currentColor", strokeOpacity: 0.16 }),
      Plot.rect(regions, {
        x1: "x1",
        x2: "x2",
        y1: "y1",
        y2: "y2",
        fill: { value: colour, scale: null },
        fillOpacity: 0.06,
        stroke: "currentColor",
        strokeOpacity: 0.5,
      }),
      histogram(points, "x"),
      histogram(points, "y"),
      Plot.text(regions, { ...name, text: "mode", dy: -7, fontSize: 15, fontWeight: 700 }),
      Plot.text(regions, { ...name, text: "origin", dy: 9, fontSize: width < 450 ? 10 : 12 }),
      colourKey(points),
    ],
  };
}

export function mapFigure(points: readonly MapPoint[], width: number, paper: string): Plot.PlotOptions {
  const frame = mapFrame(points, width, paper);
  const dots = Plot.dot(dotsOf(points, width), {
    x: "x",
    y: "y",
    r: "radius",
    fill: "maxSentence",
    fillOpacity: 0.8,
    sort: null,
  });
  return { ...frame, marks: [dots, frame.marks] };
}

/** Counts the decisions in bins of width 0.05 along one axis. */
export function countsAlong(points: readonly MapPoint[], axis: "x" | "y"): number[] {
  const counts = new Array<number>(BINS).fill(0);
  for (const point of points) counts[binOf(point[axis], BINS)]++;
  return counts;
}

function binOf(distance: number, bins: number): number {
  return Math.min(bins - 1, Math.floor(distance * (bins / 2)));
}

function histogram(points: readonly MapPoint[], along: "x" | "y"): Plot.Markish {
  const counts = countsAlong(points, along);
  const most = Math.max(1, ...counts);
  const across = along === "x" ? "y" : "x";
  return Plot.rect(counts, {
    [`${along}1`]: (_: number, bin: number) => ((bin + 0.08) * 2) / BINS,
    [`${along}2`]: (_: number, bin: number) => ((bin + 0.92) * 2) / BINS,
    [`${across}1`]: BARS.from,
    [`${across}2`]: (count: number) => BARS.from + 0.003 + (BARS.length * count) / most,
    fill: "currentColor",
    fillOpacity: 0.38,
  });
}

function colourKey(points: readonly MapPoint[]): Plot.Markish {
  const { left, right, bottom, top, steps } = KEY;
  const at = (p: number): number => left + p * (right - left);
  const shades = Array.from({ length: steps }, (_, i) => i / steps);
  const y = (bottom + top) / 2;
  const unprobed = points.filter(({ maxSentence }) => maxSentence === null).length;
  if (unprobed > 0 && unprobed === points.length)
    return Plot.text(["max P_sent is unknown: not probed"], { x: right, y, textAnchor: "end" });
  const name = unprobed > 0 ? "max P_sent (grey: not probed)" : "Best sentence alone, max P_sent";
  return [
    Plot.rect(shades, {
      x1: at,
      x2: (p: number) => at(Math.min(1, p + 2 / steps)),
      y1: bottom,
      y2: top,
      fill: (p: number) => p,
    }),
    Plot.text([`${name}\u2003 0`], { x: left, y, dx: -6, textAnchor: "end" }),
    Plot.text(["1"], { x: right, y, dx: 6, textAnchor: "start" }),
  ];
}
