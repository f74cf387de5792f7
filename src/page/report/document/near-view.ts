import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";

/**
 * Returns the indices of a scrolling pane's list items that are visible, or within one pane height of being
 * visible.
 */
export function useNearView(pane: RefObject<HTMLElement | null>, enabled: boolean): ReadonlySet<number> {
  const [near, setNear] = useState<ReadonlySet<number>>(new Set());
  useEffect(() => {
    if (!enabled) return;
    const indices = new Map<Element, number>(
      Array.from(pane.current!.querySelectorAll("li"), (row, i) => [row, i]),
    );
    const found = new Set<number>();
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          if (isIntersecting) found.add(indices.get(target)!);
          else found.delete(indices.get(target)!);
        }
        setNear(new Set(found));
      },
      { root: pane.current, rootMargin: "100% 0px" },
    );
    for (const row of indices.keys()) observer.observe(row);
    return () => observer.disconnect();
  }, [pane, enabled]);
  return near;
}
