/**
 * Lists the spans that `sumscope review` ranks highest. Each span links to its least likely token and its
 * evidence.
 */
import type { JSX } from "preact";
import { hasFindings } from "../../check/finding.js";
import type { ReviewedSpan } from "../../check/review/review.js";
import { alternativeOf, blindSpot, evidenceLabel, RISK_NOTE } from "../../render/wording.js";
import type { ReportRun } from "./data.js";
import { formatProbability } from "./format.js";
import { Bar, InContext } from "./parts.js";
import { href, pointRoute } from "./route.js";

/**
 * Set `withContext` for a list that is shown away from the summaries, where each span needs the words around
 * it.
 */
export function WordsToCheck({
  run,
  spans,
  withContext,
}: {
  run: ReportRun;
  spans: ReviewedSpan[];
  withContext?: true;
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
                {formatProbability(span.risk)} <Bar share={span.risk} />
              </span>
              <div>
                <a href={href({ ...pointRoute(point), check: String(span.start) })}>
                  {withContext ? (
                    <InContext point={{ ...point, start: span.start, end: span.end }} />
                  ) : (
                    <bdi>{span.text}</bdi>
                  )}
                </a>
                <p>
                  {span.reason} {alternativeOf(span)}
                </p>
                <p class="muted">
                  {withContext && (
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
