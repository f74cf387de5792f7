/** Follows the selected word or token through the report's other runs. */
import type { JSX } from "preact";
import { cutFigure } from "../format.js";
import { ModeBadge } from "../modes.js";
import { href, summaryRoute } from "../route.js";
import { type Choice, choiceIn, choiceRoute } from "./choice.js";

export function AcrossRuns({ choice }: { choice: Choice }): JSX.Element | null {
  const { summary } = choice.point;
  const places = summary.twins.map((twin) => ({ twin, found: choiceIn(twin, choice) }));
  const others = places.flatMap(({ twin, found }) => (found && twin !== summary ? [found] : []));
  if (others.length === 0) return null;
  if (places.length === 2) {
    const [{ point, noun }] = others;
    return (
      <p class="muted">
        In <a href={href(choiceRoute(others[0]))}>{point.summary.run.name}</a>{" "}
        {noun === choice.noun ? "it" : "the word"} is <ModeBadge mode={point.mode} />, at {cutFigure(point.x)}
        , {cutFigure(point.y)}.
      </p>
    );
  }

  return (
    <table class="across-runs">
      <caption class="muted">
        This {choice.noun} in each run. The numbers are its two distances on the map.
      </caption>
      <thead>
        <tr>
          <th>Run</th>
          <th>Mode</th>
          <th class="numeric">Language model</th>
          <th class="numeric">No article</th>
        </tr>
      </thead>
      <tbody>
        {places.map(({ twin, found }) => (
          <tr aria-current={twin === summary || undefined}>
            <th scope="row">
              <a href={href(found ? choiceRoute(found) : summaryRoute(twin))}>
                <bdi>{twin.run.name}</bdi>
              </a>
            </th>
            {found ? (
              <>
                <td>
                  <ModeBadge mode={found.point.mode} />
                </td>
                <td class="numeric">{cutFigure(found.point.x)}</td>
                <td class="numeric">{cutFigure(found.point.y)}</td>
              </>
            ) : (
              <td class="muted" colSpan={3}>
                This run has another summary.
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
