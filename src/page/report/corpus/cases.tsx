/** The paper's Table 3: tokens that one model predicted without the article, and the other model did not. */
import type { JSX } from "preact";
import { KNOWN } from "../../../render/wording.js";
import type { ReportRun } from "../data.js";
import { tokenName, formatProbability } from "../format.js";
import { CONFIGURATIONS } from "../modes.js";
import { StandInNote, InContext, Section } from "../parts.js";
import { href, pointRoute } from "../route.js";

const TITLES = { PT: "Predicted by the language model (PT)", FT: "Predicted by the summarizer alone (FT)" };

export function Cases({ run, mode }: { run: ReportRun; mode: "PT" | "FT" }): JSX.Element {
  const cases = run.statistics.cases[mode];
  const columns = CONFIGURATIONS.filter(([key]) => cases[0]?.top[key]);
  return (
    <Section title={TITLES[mode]}>
      <p class="muted">
        {KNOWN[mode]}.{" "}
        {cases.length > 0
          ? "Here a model predicts a token if it gives the token a probability of at least 0.5, whether or not that token is its top guess. These are the most confident cases, and the last column is the token itself."
          : "This run has no such case with a probability of 0.5."}
      </p>
      {cases.length > 0 && <StandInNote run={run} />}
      {cases.length > 0 && (
        <div class="wide">
          <table class="cases">
            <thead>
              <tr>
                <th>In the summary</th>
                <th>In the article</th>
                {columns.map(([, name, reads]) => (
                  <th>
                    {name} <small>{reads}</small>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {cases.map(({ id, decision, context, top }) => {
                const point = run.byId.get(id)!.points[decision];
                return (
                  <tr>
                    <td>
                      <a href={href(pointRoute(point))}>
                        <InContext point={point} />
                      </a>
                    </td>
                    <td>
                      <bdi class="context muted">{context ?? "unknown: not probed"}</bdi>
                    </td>
                    {columns.map(([key]) => (
                      <td class="guess">
                        <bdi class="candidate">{tokenName(top[key]!)}</bdi>{" "}
                        <span class="muted">{formatProbability(top[key]!.probability)}</span>
                      </td>
                    ))}
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      )}
    </Section>
  );
}
