/** Reads and writes the map's filters in the URL, and applies them to a run's decisions. */
import type { Mode } from "../../../record/record.js";
import { type Need, NEEDS, unprobedNote } from "../../../render/wording.js";
import { overlaps } from "../../../text/span.js";
import type { Point, ReportRun } from "../data.js";
import { MODE_ORDER } from "../modes.js";
import { amendRoute, type Route } from "../route.js";

/** The map's filters. An empty value matches every decision. */
export interface Filters {
  modes: Mode[];
  /** The kind of evidence that a token needs. The field has the same name as its URL parameter. */
  support: Need | "";
  tag: string;
  text: string;
}

export interface Area {
  x1: number;
  x2: number;
  y1: number;
  y2: number;
}

/** The kinds of evidence that only sentence probing can tell apart. */
export const PROBED_NEEDS: readonly string[] = ["one", "several", "unraised"] satisfies Need[];

export function filtersOf({ modes = "", support = "", tag = "", text = "" }: Route): Filters {
  return {
    modes: MODE_ORDER.filter((mode) => modes.split(",").includes(mode)),
    support: Object.hasOwn(NEEDS, support) ? (support as Need) : "",
    tag,
    text,
  };
}

export function areaOf({ area = "" }: Route): Area | undefined {
  const [x1, x2, y1, y2] = area.split(",").map((edge) => Math.max(0, Math.min(2, Number(edge))));
  return [x1, x2, y1, y2].every(Number.isFinite) ? { x1, x2, y1, y2 } : undefined;
}

/** Returns notices about the filters in the URL that do not apply to this run. */
export function unknownFilters(run: ReportRun, route: Route): (string | false | undefined)[] {
  const { modes = "", support = "", tag = "", area = "" } = route;
  const filters = filtersOf(route);
  const unknownModes = modes.split(",").filter((mode) => mode && !filters.modes.includes(mode as Mode));
  return [
    unknownModes.length > 0 && `There is no mode “${unknownModes.join()}”.`,
    support !== filters.support && `There is no kind of evidence “${support}”.`,
    PROBED_NEEDS.includes(support) && unprobedNote(run.statistics),
    tag !== "" && !run.points.some((point) => point.tag === tag) && `No decision is tagged “${tag}”.`,
    area !== "" && !areaOf(route) && `“${area}” is no area, which takes four numbers.`,
  ];
}

export function setFilters(some: Partial<Filters>): void {
  amendRoute(
    Object.fromEntries(Object.entries(some).map(([name, value]) => [name, String(value) || undefined])),
  );
}

export function setArea(area?: Area): void {
  amendRoute({
    area: area && [area.x1, area.x2, area.y1, area.y2].map((edge) => Number(edge.toFixed(3))).join(),
  });
}

export function filtered(run: ReportRun, { modes, support, tag, text }: Filters): Point[] {
  return (text.trim() ? searchPhrase(run, text.trim()) : run.points).filter(
    (point) =>
      (modes.length === 0 || modes.includes(point.mode)) &&
      (!support || point.need === support) &&
      (!tag || point.tag === tag),
  );
}

export function within(points: readonly Point[], { x1, x2, y1, y2 }: Area): Point[] {
  // As with the regions, an upper edge belongs to the next area, except at the edge of the map.
  const inside = (at: number, from: number, to: number): boolean => at >= from && (at < to || to === 2);
  return points.filter(({ x, y }) => inside(x, x1, x2) && inside(y, y1, y2));
}

/**
 * Returns the decisions that spell a word or a phrase. If there are none, the phrase is matched as a prefix,
 * since the reader may still be typing.
 */
function searchPhrase(run: ReportRun, phrase: string): Point[] {
  const literal = phrase
    .normalize()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]')
    .replace(/\s+/g, "\\s+");
  const prefixPattern = /^\w/.test(phrase) ? `(?<![\\p{L}\\d])${literal}` : literal;
  const wordEnd = /[\p{L}\d]$/u.test(phrase) ? "(?![\\p{L}\\d])" : "";
  const whole = matching(run, new RegExp(prefixPattern + wordEnd, "giu"));
  return whole.length > 0 ? whole : matching(run, new RegExp(prefixPattern, "giu"));
}

function matching(run: ReportRun, pattern: RegExp): Point[] {
  return run.summaries.flatMap(({ text, points }) => {
    const found = Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({
      start: index,
      end: index + match.length,
    }));
    return found.length > 0 ? points.filter((point) => found.some((span) => overlaps(span, point))) : [];
  });
}
