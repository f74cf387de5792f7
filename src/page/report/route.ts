/**
 * The page's state is kept in the URL fragment, so that every decision has a link and the Back button works.
 */
import { useLayoutEffect, useState } from "preact/hooks";
import type { Point, ReportDocument } from "./data.js";

export interface Route {
  /** Either `map` or `corpus`. Setting `document` selects the document view instead. */
  view?: string;
  /** The run's place among several, counted from 1. */
  run?: string;
  document?: string;
  decision?: string;
  method?: string;
  /** The value `word` selects the decision's whole word instead of its single token. */
  sum?: string;
  /** The index of the summary sentence whose citations are highlighted. */
  sentence?: string;
  /** The offset in the summary of the words to check whose evidence is highlighted. */
  check?: string;

  /**
   * The next six fields hold the map's filters, its selected area, and the selected cell in the table of mode
   * changes.
   */
  modes?: string;
  support?: string;
  tag?: string;
  text?: string;
  area?: string;
  cell?: string;
  /** Either `light` or `dark`. It applies until the reader switches the theme. */
  theme?: string;
}

/** A link keeps the current values of these keys, unless it sets them. */
const PERSISTENT_KEYS = ["method", "modes", "support", "tag", "text", "area", "cell"] as const;

/**
 * Reads the route from the URL. Event handlers must call this, because the last render may be several key
 * presses old.
 */
export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function useRoute(): Route {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return currentRoute();
}

export function href(route: Route): string {
  const now = currentRoute();
  const all: Route = {
    ...route,
    ...Object.fromEntries(PERSISTENT_KEYS.filter((key) => !(key in route)).map((key) => [key, now[key]])),
  };
  const given = Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined);
  // A bare # would take the browser to the top of the page.
  return `#${new URLSearchParams(given).toString() || "&"}`;
}

/**
 * Returns whether a value from the URL matches a name. A plus sign that was typed in the URL is decoded as a
 * space.
 */
export function matchesUrlValue(name: string, given?: string): boolean {
  return name === given || name.replaceAll("+", " ") === given;
}

export function runKey(index: number): string | undefined {
  return index > 0 ? String(index + 1) : undefined;
}

export function summaryRoute({ run, id }: ReportDocument): Route {
  return { run: runKey(run.index), document: id };
}

export function pointRoute({ summary, index }: Point): Route {
  return { ...summaryRoute(summary), decision: String(index) };
}

let replacedWith: string | undefined;

/** Whether the current address came from `replaceRoute`, and not from a link or the Back button. It says so only once. */
export function isOwnMove(): boolean {
  const isOwn = replacedWith === location.hash;
  replacedWith = undefined;
  return isOwn;
}

/**
 * Navigates without a history entry. Use this for moves within one view, which the Back button should skip.
 */
export function replaceRoute(route: Route): void {
  location.replace(href(route));
  replacedWith = location.hash;
  // The browser's own event comes late, which would make a text box lose typed letters.
  dispatchEvent(new Event("hashchange"));
}

export function amendRoute(changes: Route): void {
  replaceRoute({ ...currentRoute(), ...changes });
}
