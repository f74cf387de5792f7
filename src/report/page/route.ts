/** What the page shows lives in the address, so that any decision has a link and Back works. */
import { useEffect, useState } from "preact/hooks";
import type { Point, Summary } from "./data.js";

export interface Route {
  /** `map` or `corpus`. A `document` implies its own view. */
  view?: string;
  /** `2` for the second of two runs. */
  run?: string;
  document?: string;
  decision?: string;
  method?: string;
  /** `word` adds up the scores of all the tokens in the decision's word. */
  sum?: string;
  /** Lights the citations of this sentence of the summary. */
  sentence?: string;
  /** Lights the evidence for the words to check that start at this offset of the summary. */
  check?: string;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

export function href(route: Route): string {
  const given = Object.entries(route).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#${new URLSearchParams(given).toString()}`;
}

export function runKey(index: number): string | undefined {
  return index > 0 ? String(index + 1) : undefined;
}

export function summaryRoute({ run, id }: Summary): Route {
  return { run: runKey(run.index), document: id };
}

export function pointRoute({ summary, index }: Point): Route {
  return { ...summaryRoute(summary), decision: String(index) };
}

/** For moves within one document, which Back should skip. */
export function replaceRoute(route: Route): void {
  location.replace(href(route));
}
