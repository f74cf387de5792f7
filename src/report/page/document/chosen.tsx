/** The chosen decision: its mode, its verdict, and its neighbours in the word and in the other run. */
import type { JSX } from "preact";
import type { DecisionEvidence } from "../../html/evidence.js";
import { labelOf } from "../characters.js";
import type { Point } from "../data.js";
import { decimal, tagName } from "../format.js";
import { MODE_GUIDE, ModeBadge } from "../modes.js";
import { href, pointRoute, replaceRoute, type Route } from "../route.js";
import { Verdict } from "./verdict.js";

interface Props {
  point: Point;
  word: Point[];
  decision?: DecisionEvidence;
  route: Route;
  /** How many of the word's tokens have scores. */
  summable: number;
}

export function Chosen({ point, word, decision, route, summable }: Props): JSX.Element {
  const { text } = point.summary;
  const { twin } = point;
  const to = (other: Point, sum?: string): Route => ({ ...pointRoute(other), method: route.method, sum });
  const summed = route.sum === "word" && summable > 1;
  return (
    <div class="chosen">
      <div class="card-head">
        <h3>
          <bdi class="token">{labelOf(text, point)}</bdi> <ModeBadge mode={point.mode} />{" "}
          {MODE_GUIDE[point.mode].name}
        </h3>
        <small class="muted">
          {tagName(point.tag)} · on the map at {decimal(point.x)}, {decimal(point.y)} ·{" "}
          <a href={href(to(point, route.sum))}>link to decision {point.index}</a>
        </small>
      </div>
      <Verdict point={point} decision={decision} />
      {word.length > 1 && (
        <p class="tokens muted">
          The model writes this word in {word.length} tokens:{" "}
          <span class="segments" role="group" aria-label="Tokens of the word">
            {word.map((one) => (
              <button aria-pressed={one === point && !summed} onClick={() => replaceRoute(to(one))}>
                {labelOf(text, one)}
              </button>
            ))}
            {summable > 1 && (
              <button aria-pressed={summed} onClick={() => replaceRoute(to(point, "word"))}>
                sum of {summable === word.length ? "their scores" : `the ${summable} with scores`}
              </button>
            )}
          </span>
        </p>
      )}
      {twin && (
        <p class="muted">
          In <a href={href(to(twin))}>{twin.summary.run.name}</a> it is <ModeBadge mode={twin.mode} />, at{" "}
          {decimal(twin.x)}, {decimal(twin.y)}.
        </p>
      )}
    </div>
  );
}
