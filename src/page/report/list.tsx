/** Links to decisions, a page at a time. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point } from "./data.js";
import { formatCount } from "./format.js";
import { InContext } from "./parts.js";
import { href, pointRoute } from "./route.js";

const PAGE = 40;

/** Where the reader was in each list, for when they come back to it. */
const places = new Map<string, { length: number; top: number }>();

interface Props<Listed> {
  /** Lists of one name hold the same points. */
  name: string;
  points: Listed[];
  describe: (point: Listed) => string;
}

export function DecisionList<Listed extends Point>({ name, points, describe }: Props<Listed>): JSX.Element {
  const place = places.get(name) ?? { length: PAGE, top: 0 };
  places.set(name, place);
  const [firstNew, setFirstNew] = useState<{ index: number }>();
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    pane.current!.scrollTop = place.top;
  }, [name]);
  useLayoutEffect(() => {
    if (firstNew) pane.current!.querySelectorAll("a")[firstNew.index].focus();
  }, [firstNew]);

  function showMore(): void {
    setFirstNew({ index: place.length });
    place.length += 4 * PAGE;
  }

  return (
    <div class="scroll" ref={pane} onScroll={({ currentTarget }) => (place.top = currentTarget.scrollTop)}>
      <ul class="decisions">
        {points.slice(0, place.length).map((point) => (
          <li>
            <a href={href(pointRoute(point))}>
              <InContext point={point} />
              <small class="muted">
                {describe(point)} · {!point.summary.embedded && "no article · "}
                <bdi>{point.summary.id}</bdi>
              </small>
            </a>
          </li>
        ))}
      </ul>
      {points.length > place.length && (
        <button class="more" onClick={showMore}>
          Show more ({formatCount(points.length - place.length)} left)
        </button>
      )}
    </div>
  );
}
