/** Decides where the page stands after each navigation, and which link has the keyboard's focus. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { isOwnMove, type Route } from "./route.js";
import { tabStorage } from "./storage.js";

/** The state of a history entry that has been shown before. An entry that a link has just made has none. */
const VISITED = "visited";

/** For each view, the link by which the reader left it. */
const leftBy = new Map<string, string>();

/**
 * Back and a reload return to where the reader was, and so does the tab of the map or the corpus. A link to a
 * decision opens at the top. Moves within a view, and switches to another run, leave the page where it is.
 */
export function useScrollMemory(view: string, route: Route): void {
  const previous = useRef<{ view: string; run?: string }>(undefined);
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const isReturn = history.state === VISITED;
    history.replaceState(VISITED, "");
    const before = previous.current;
    previous.current = { view, run: route.run };
    const isOwn = isOwnMove();
    const stays = before?.view === view && (isOwn || before.run !== route.run || view !== "document");

    const key = [location.pathname, view, route.document, route.decision].join(" ");
    const top = isReturn || view !== "document" ? Number(tabStorage?.getItem(key) ?? 0) : 0;
    const remember = (): void => tabStorage?.setItem(key, String(scrollY));
    function rememberLink({ target }: Event): void {
      const link = (target as Element).closest("main a")?.getAttribute("href");
      if (link) leftBy.set(view, link);
    }
    // Scrolling waits for a frame, because figures get their height only after their width is measured.
    const frame = requestAnimationFrame(() => {
      if (!stays && route.check === undefined) scrollTo(0, top);
      if (!stays && isReturn) focusLink(leftBy.get(view));
      remember();
      addEventListener("scroll", remember);
    });
    addEventListener("click", rememberLink);
    return () => {
      cancelAnimationFrame(frame);
      removeEventListener("scroll", remember);
      removeEventListener("click", rememberLink);
    };
  }, [view, JSON.stringify(route)]);
}

function focusLink(address?: string): void {
  Array.from(document.querySelectorAll<HTMLElement>("main a"))
    .find((link) => link.getAttribute("href") === address && link.offsetParent)
    ?.focus({ preventScroll: true });
}
