/** The spans that `sumscope review` ranks highest. Each links to its least likely token. */
import type { JSX } from "preact";
import type { ReviewedSpan } from "../../support/review.js";
import { alternativeOf } from "../alternative.js";
import type { Run } from "./data.js";
import { probability } from "./format.js";
import { Bar, InContext } from "./parts.js";
import { href, pointRoute } from "./route.js";

export const RISK_NOTE =
  "A risk is the estimated chance that the words are unsupported and false. It says what to check, and is no verdict.";

/** `apart` is for a list away from the summaries, where each span needs its context. */
export function WordsToCheck({
  run,
  spans,
  apart,
}: {
  run: Run;
  spans: ReviewedSpan[];
  apart?: true;
}): JSX.Element {
  return (
    <ul class="review">
      {spans.map((span) => {
        const point = run.byId.get(span.id)!.points[span.instead.decision];
        return (
          <li>
            <span class="risk">
              {probability(span.risk)} <Bar share={span.risk} />
            </span>
            <div>
              <a href={href(pointRoute(point))}>
                {apart ? (
                  <InContext point={{ ...point, start: span.start, end: span.end }} />
                ) : (
                  <bdi>{span.text}</bdi>
                )}
              </a>
              <p>
                {span.reason} {alternativeOf(span)}
              </p>
              <p class="muted">
                {apart && (
                  <>
                    In the {span.summary} summary of <bdi>{span.id}</bdi>.{" "}
                  </>
                )}
                Closest is sentence {span.evidence.sentence + 1}: <bdi>{span.evidence.text}</bdi>
              </p>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
