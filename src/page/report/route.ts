/** What the page shows lives in the address, so that any decision has a link and Back works. */
import { useLayoutEffect, useState } from "preact/hooks";
import type { Point, ReportDocument } from "./data.js";
import { tabStorage } from "./storage.js";

export interface Route {
  /** `map` or `corpus`. A `document` implies its own view. */
  view?: string;
  /** `2` for the second of two runs. */
  run?: string;
  document?: string;
  decision?: string;
  method?: string;
  /** `word` chooses the decision's whole word, and not that one token. */
  sum?: string;
  /** Lights the citations of this sentence of the summary. */
  sentence?: string;
  /** Lights the evidence for the words to check that start at this offset of the summary. */
  check?: string;

  /** The map's filters and its area, and the chosen cell of the table of changes. */
  modes?: string;
  support?: string;
  tag?: string;
  text?: string;
  area?: string;
  cell?: string;
  /** `light` or `dark`, until the reader switches. */
  theme?: string;
}

/** A link leaves these as they are, unless it names them. */
const LASTING = ["method", "modes", "support", "tag", "text", "area", "cell"] as const;

/** As it is this instant. A handler must ask for it, since the last drawing may be several key presses old. */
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
    ...Object.fromEntries(LASTING.filter((key) => !(key in route)).map((key) => [key, now[key]])),
  };
  const given = Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined);
  // A bare # would take the browser to the top of the page.
  return `#${new URLSearchParams(given).toString() || "&"}`;
}

/** Whether a part of the address spells a name. A plus that was typed there has been read as a space. */
export function isSpelt(name: string, given?: string): boolean {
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

/** For moves within one view, which Back should skip. */
export function replaceRoute(route: Route): void {
  location.replace(href(route));
  dispatchEvent(new Event("hashchange")); // the browser's own comes late, and a text box would lose letters to it
}

export function amendRoute(changes: Route): void {
  replaceRoute({ ...currentRoute(), ...changes });
}

/** Gives each view its scroll position back, after Back, a reload or a switch of the run. */
export function useScrollMemory(view: string): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const key = `${location.pathname} ${view}`;
    const top = Number(tabStorage?.getItem(key) ?? 0);
    const remember = (): void => tabStorage?.setItem(key, String(scrollY));
    // Figures take their height only once they know their width.
    const frame = requestAnimationFrame(() => {
      if (currentRoute().check === undefined) scrollTo(0, top);
      addEventListener("scroll", remember);
    });
    return () => {
      cancelAnimationFrame(frame);
      removeEventListener("scroll", remember);
    };
  }, [view]);
}
