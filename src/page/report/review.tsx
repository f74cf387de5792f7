/** The spans that `sumscope review` ranks highest. Each links to its least likely token and its evidence. */
import type { JSX } from "preact";
import { hasFindings } from "../../check/finding.js";
import type { ReviewedSpan } from "../../check/review/review.js";
import { alternativeOf, blindSpot, evidenceLabel, RISK_NOTE } from "../../render/wording.js";
import type { ReportRun } from "./data.js";
import { probability } from "./format.js";
import { Bar, InContext } from "./parts.js";
import { href, pointRoute } from "./route.js";

/** `apart` is for a list away from the summaries, where each span needs its context. */
export function WordsToCheck({
  run,
  spans,
  apart,
}: {
  run: ReportRun;
  spans: ReviewedSpan[];
  apart?: true;
}): JSX.Element {
  return (
    <>
      <p class="muted">
        {spans.length > 0 ? RISK_NOTE : hasFindings(run) && "None stands out."} {blindSpot(run.settings)}
      </p>
      <ul class="review">
        {spans.map((span) => {
          const point = run.byId.get(span.id)!.points[span.instead.decision];
          return (
            <li>
              <span class="risk">
                {probability(span.risk)} <Bar share={span.risk} />
              </span>
              <div>
                <a href={href({ ...pointRoute(point), check: String(span.start) })}>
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
                  Closest is {evidenceLabel(span)}: <bdi>{span.evidence.text}</bdi>
                </p>
              </div>
            </li>
          );
        })}
      </ul>
    </>
  );
}
