/** The corpus view, which shows the statistics over all the documents of a run. */
import type { JSX } from "preact";
import type { Report, ReportRun } from "../data.js";
import { MissingResult, Notices, Section } from "../parts.js";
import { WordsToCheck } from "../review.js";
import type { Route } from "../route.js";
import { Cases } from "./cases.js";
import { Changes, transitionLabel } from "./changes.js";
import { Methods } from "./methods.js";
import { Regions } from "./regions.js";
import { Series } from "./series.js";

export function CorpusView({
  run,
  runs,
  comparison,
  series,
  route,
}: Report & { run: ReportRun; route: Route }): JSX.Element {
  const isEmptyCell =
    route.cell && !comparison?.changed.some(({ modes }) => transitionLabel(modes) === route.cell);
  return (
    <div class="corpus">
      <Notices notices={[isEmptyCell && `No ${comparison?.unit ?? "token"} changed from “${route.cell}”.`]} />
      <div class="intro">
        <h1>What does the model do, over all the documents?</h1>
        <p>
          How often it needs the article, what it knows without one, and which attribution method to trust.
        </p>
      </div>
      {runs.length > 2 && <Series series={series} />}
      {runs.length === 2 && <Changes runs={runs} run={run} comparison={comparison} chosen={route.cell} />}
      <Regions statistics={run.statistics} />
      <Methods run={run} />
      <Cases run={run} mode="PT" />
      <Cases run={run} mode="FT" />
      <Section title="Words to check">
        <WordsToCheck run={run} spans={run.riskiest} withContext />
      </Section>
      {runs.length === 1 && (
        <MissingResult option="sumscope report RUN OTHER-RUN">
          To see which tokens change mode under another model or setting, give two runs of the same summaries:
        </MissingResult>
      )}
    </div>
  );
}
