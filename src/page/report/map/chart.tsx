/**
 * The interactive map. Plot draws the frame. The dots are too many for SVG, so they are painted on a canvas
 * beneath it.
 */
import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { FAR, NEAR } from "../../../ablation/regions.js";
import { dotsOf, mapFrame, REGIONS } from "../../../render/figures/map.js";
import type { Point } from "../data.js";
import { bestSentence, formatCount, cutFigure } from "../format.js";
import { ModeBadge } from "../modes.js";
import { InContext, useWidth } from "../parts.js";
import { currentRoute, href, pointRoute } from "../route.js";
import { type Area, areaOf } from "./filters.js";

interface Props {
  points: Point[];
  area?: Area;
  onArea: (area?: Area) => void;
}

type Pixel = [x: number, y: number];
type DrawnMap = ReturnType<typeof draw>;

/** The pointer selects a dot within this many pixels. */
const HOVER_RADIUS = 14;
/** A click that moves more pixels than this is a drag. */
const DRAG_THRESHOLD = 4;
/** An area's edge snaps to a border within this many pixels. */
const SNAP_DISTANCE = 8;
const BORDERS = [0, NEAR, FAR, 2];
const KEY_STEP = 0.25;
const ARROWS: Record<string, Pixel | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export function MapChart({ points, area, onArea }: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const layers = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const map = useMemo(() => (width > 0 ? draw(points, width) : undefined), [points, width]);
  const [hover, setHover] = useState<ReturnType<typeof nearest>>();
  const [drag, setDrag] = useState<{ from: Pixel; to?: Pixel }>();
  const wasDragged = useRef(false);
  useLayoutEffect(() => {
    if (map) layers.current!.replaceChildren(map.canvas, map.frame);
    setHover(undefined);
  }, [map]);

  const pixelOf = ({ clientX, clientY }: MouseEvent): Pixel => {
    const { left, top } = holder.current!.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    holder.current!.setPointerCapture(event.pointerId);
    setDrag({ from: pixelOf(event) });
  }

  function move(event: PointerEvent): void {
    const at = pixelOf(event);
    if (drag && moved(drag.from, at)) setDrag({ ...drag, to: at });
    else setHover(map && nearest(points, map, at));
  }

  function release(event: PointerEvent): void {
    if (!drag || !map) return;
    const at = pixelOf(event);
    leave();
    wasDragged.current = moved(drag.from, at);
    if (wasDragged.current) onArea(areaBetween(map, drag.from, at));
  }

  /** A tap's click comes after its release. Opening a decision any earlier would let that click land on the new view. */
  function open(event: MouseEvent): void {
    if (wasDragged.current || !map) return;
    const clicked = nearest(points, map, pixelOf(event));
    if (clicked) location.assign(href(pointRoute(clicked.point)));
    else onArea(undefined);
  }

  function leave(): void {
    setDrag(undefined);
    setHover(undefined);
  }

  function handleKey(event: KeyboardEvent): void {
    if (event.key === "Escape") onArea(undefined);
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    const [, region] = Object.entries(REGIONS).find(([mode]) => mode[0] === event.key.toUpperCase()) ?? [];
    if (region) return onArea(region);
    const [arrow, area] = [ARROWS[event.key], areaOf(currentRoute())];
    if (!arrow) return;
    event.preventDefault();
    const step = (from: number | undefined, by: number): number =>
      Math.max(0, Math.min(2 - KEY_STEP, (from ?? Infinity) + by * KEY_STEP));
    const [x1, y1] = [step(area?.x1, arrow[0]), step(area?.y1, arrow[1])];
    onArea({ x1, y1, x2: x1 + KEY_STEP, y2: y1 + KEY_STEP });
  }

  const shownArea = map && drag?.to ? areaBetween(map, drag.from, drag.to) : area;
  return (
    <div
      class="map figure"
      ref={holder}
      tabIndex={0}
      role="application"
      aria-label="Map of decisions. The arrow keys move an area, and L, C, P and F choose a region. Its decisions are listed after the map."
      style={{ cursor: hover && !drag?.to ? "pointer" : "crosshair" }}
      onPointerDown={press}
      onPointerMove={move}
      onPointerUp={release}
      onClick={open}
      onPointerLeave={leave}
      onPointerCancel={leave}
      onKeyDown={handleKey}
    >
      <div class="layers" ref={layers} />
      {map && shownArea && <div class="area" style={boxOf(map, shownArea)} />}
      {map && hover && !drag?.to && <Tooltip {...hover} map={map} />}
    </div>
  );
}

function Tooltip({
  point,
  nearbyCount,
  map,
}: {
  point: Point;
  nearbyCount: number;
  map: DrawnMap;
}): JSX.Element {
  const at = { "--x": `${map.x.apply(point.x)}px`, "--y": `${map.y.apply(point.y)}px` };
  return (
    <div style={at}>
      <div class="ring" />
      <div class={point.y > 1 ? "tip" : "tip above"} role="tooltip">
        <InContext point={point} />
        <p class="muted">
          <ModeBadge mode={point.mode} /> at {cutFigure(point.x)}, {cutFigure(point.y)} ·{" "}
          {bestSentence(point.maxSentence)}
        </p>
        {nearbyCount > 1 && (
          <p class="muted">One of {formatCount(nearbyCount)} near here. Drag to list them all.</p>
        )}
      </div>
    </div>
  );
}

interface Axis {
  apply(distance: number): number;
  invert(pixel: number): number;
}

function draw(points: Point[], width: number): { frame: Element; canvas: Element; x: Axis; y: Axis } {
  const frame = Plot.plot(mapFrame(points, width, "var(--card)"));
  const [x, y] = [frame.scale("x") as Axis, frame.scale("y") as Axis];
  const colour = frame.scale("color")!;
  const canvas = document.createElement("canvas");
  canvas.width = width * devicePixelRatio;
  canvas.height = Number(frame.getAttribute("height")) * devicePixelRatio;
  const context = canvas.getContext("2d")!;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.globalAlpha = 0.8;
  for (const dot of dotsOf(points, width)) {
    context.fillStyle = colour.apply(dot.maxSentence) as string;
    context.beginPath();
    context.arc(x.apply(dot.x), y.apply(dot.y), dot.radius, 0, 2 * Math.PI);
    context.fill();
  }
  return { frame, canvas, x, y };
}

function nearest(
  points: Point[],
  map: DrawnMap,
  at: Pixel,
): { point: Point; nearbyCount: number } | undefined {
  const [x, y] = [map.x.invert(at[0]), map.y.invert(at[1])];
  const reach = (map.x.invert(at[0] + HOVER_RADIUS) - x) ** 2;
  let [best, least, nearbyCount] = [undefined as Point | undefined, Infinity, 0];
  for (const point of points) {
    const distance = (point.x - x) ** 2 + (point.y - y) ** 2;
    if (distance > reach) continue;
    nearbyCount++;
    if (distance < least) [best, least] = [point, distance];
  }
  return best && { point: best, nearbyCount };
}

function moved(from: Pixel, to: Pixel): boolean {
  return Math.hypot(to[0] - from[0], to[1] - from[1]) > DRAG_THRESHOLD;
}

function areaBetween(map: DrawnMap, from: Pixel, to: Pixel): Area {
  function range(axis: Axis, ...pixels: number[]): number[] {
    // A short drag snaps over a shorter distance, so that its two edges do not snap to the same border.
    const reach = Math.min(SNAP_DISTANCE, Math.abs(pixels[1] - pixels[0]) / 8);
    return pixels
      .map(
        (pixel) =>
          BORDERS.find((border) => Math.abs(axis.apply(border) - pixel) <= reach) ??
          Math.max(0, Math.min(2, axis.invert(pixel))),
      )
      .sort((a, b) => a - b);
  }
  const [[x1, x2], [y1, y2]] = [range(map.x, from[0], to[0]), range(map.y, from[1], to[1])];
  return { x1, x2, y1, y2 };
}

function boxOf({ x, y }: DrawnMap, { x1, x2, y1, y2 }: Area): Record<string, string> {
  return {
    left: `${x.apply(x1)}px`,
    top: `${y.apply(y2)}px`,
    width: `${x.apply(x2) - x.apply(x1)}px`,
    height: `${y.apply(y1) - y.apply(y2)}px`,
  };
}
