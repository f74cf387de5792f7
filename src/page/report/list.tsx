/** A paginated list of links to decisions. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point } from "./data.js";
import { formatCount } from "./format.js";
import { InContext } from "./parts.js";
import { href, pointRoute, type Route } from "./route.js";

const PAGE_SIZE = 40;

/** Each list's length and scroll position, which are restored when the reader returns to the list. */
const listPositions = new Map<string, { length: number; top: number }>();

interface Props<Listed> {
  /** Lists with the same name must hold the same points. */
  name: string;
  points: Listed[];
  describe: (point: Listed) => string;
  /** Where an item leads. By default, that is its token. */
  routeOf?: (point: Listed) => Route;
}

export function DecisionList<Listed extends Point>({
  name,
  points,
  describe,
  routeOf = pointRoute,
}: Props<Listed>): JSX.Element {
  const position = listPositions.get(name) ?? { length: PAGE_SIZE, top: 0 };
  listPositions.set(name, position);
  const [firstNew, setFirstNew] = useState<{ index: number }>();
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    pane.current!.scrollTop = position.top;
  }, [name]);
  useLayoutEffect(() => {
    if (firstNew) pane.current!.querySelectorAll("a")[firstNew.index].focus();
  }, [firstNew]);

  function showMore(): void {
    setFirstNew({ index: position.length });
    position.length += 4 * PAGE_SIZE;
  }

  return (
    <div class="scroll" ref={pane} onScroll={({ currentTarget }) => (position.top = currentTarget.scrollTop)}>
      <ul class="decisions">
        {points.slice(0, position.length).map((point) => (
          <li>
            <a href={href(routeOf(point))}>
              <InContext point={point} />
              <small class="muted">
                {describe(point)} · {!point.summary.embedded && "no article · "}
                <bdi>{point.summary.id}</bdi>
              </small>
            </a>
          </li>
        ))}
      </ul>
      {points.length > position.length && (
        <button class="more" onClick={showMore}>
          Show more ({formatCount(points.length - position.length)} left)
        </button>
      )}
    </div>
  );
}
