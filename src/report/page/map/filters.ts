import type { Mode } from "../../../record.js";
import { overlaps } from "../../../text/span.js";
import type { Support } from "../../html/outline.js";
import type { Point, Run } from "../data.js";

/** An empty value lets every decision through. */
export interface Filters {
  modes: Mode[];
  support: Support | "";
  tag: string;
  text: string;
}

export const NO_FILTERS: Filters = { modes: [], support: "", tag: "", text: "" };

export interface Area {
  x1: number;
  x2: number;
  y1: number;
  y2: number;
}

export function filtered(run: Run, { modes, support, tag, text }: Filters): Point[] {
  return (text.trim() ? spelling(run, text.trim()) : run.points).filter(
    (point) =>
      (modes.length === 0 || modes.includes(point.mode)) &&
      (!support || point.support === support) &&
      (!tag || point.tag === tag),
  );
}

export function within(points: readonly Point[], { x1, x2, y1, y2 }: Area): Point[] {
  return points.filter(({ x, y }) => x >= x1 && x <= x2 && y >= y1 && y <= y2);
}

/** The decisions that spell a word or a phrase. It may be unfinished, as it is while someone types. */
function spelling(run: Run, phrase: string): Point[] {
  const literal = phrase
    .normalize()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  const pattern = new RegExp(/^\w/.test(phrase) ? `\\b${literal}` : literal, "giu");
  return run.summaries.flatMap(({ text, points }) => {
    const found = Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({
      start: index,
      end: index + match.length,
    }));
    return found.length > 0 ? points.filter((point) => found.some((span) => overlaps(span, point))) : [];
  });
}
