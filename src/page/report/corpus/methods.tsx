/** Shows how well each attribution method does in the four tests, and what it costs. */
import type { JSX } from "preact";
import type { Estimate } from "../../../evaluation/bootstrap.js";
import { TESTS } from "../../../evaluation/budgets.js";
import type { EvaluationTables } from "../../../evaluation/tables.js";
import {
  costPanel,
  curvePanel,
  curvesOf,
  methodKey,
  timedEstimatesOf,
  TEST_GUIDE,
} from "../../../render/figures/curves.js";
import { conclusionOf, costNote } from "../../../render/tables/evaluation.js";
import { UNCONVERGED_NOTE } from "../../../render/wording.js";
import type { ReportRun } from "../data.js";
import { formatCount, decimal } from "../format.js";
import { Figure, MissingResult, Section } from "../parts.js";

const SECONDS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function Methods({
  run: { evaluation, settings, methods, statistics, testedTokens },
}: {
  run: ReportRun;
}): JSX.Element {
  const title = "Which attribution method finds the evidence?";
  if (testedTokens) {
    return (
      <Section title={title}>
        <p class="muted">
          The four tests were run on {formatCount(testedTokens, "token")}. To see the curves, choose such a
          token in the document.
        </p>
      </Section>
    );
  }
  if (evaluation.methods.length === 0) {
    const options = [
      methods.length === 0 && "--method occlusion,integrated-gradients",
      settings.evaluate ? "--decisions all" : "--evaluate",
    ];
    return (
      <Section title={title}>
        <MissingResult option={options.filter(Boolean).join(" ")}>
          No decision was evaluated. For the four curves, and quality against cost, run with
        </MissingResult>
      </Section>
    );
  }

  const names = evaluation.methods.map(({ method }) => method);
  const [{ decisions, documents }] = evaluation.methods;
  const key = <Figure plot={(width) => methodKey(names, methods, width)} />;
  const size = { methods, height: 240 };
  return (
    <>
      <Section title={title}>
        {names.length > 1 && (
          <p class="conclusion">
            <strong>
              By the mean of the four tests, <bdi>{conclusionOf(evaluation)}</bdi>
            </strong>
          </p>
        )}
        <p class="muted">
          NLL is the model's surprise at a token. A good method ranks first the parts of the article that
          remove the surprise when shown alone, and cause it when taken away. Means over{" "}
          {formatCount(decisions, "decision")} in {formatCount(documents, "document")}.{" "}
          {documents > 1
            ? "Bands are 95% intervals, from resampling documents."
            : "Intervals need more documents."}
        </p>
        {Object.entries(statistics.unconverged).map(
          ([method, rate]) =>
            rate.count > 0 && (
              <p class="missing">
                <bdi>{method}</bdi> did not converge for {formatCount(rate.count)} of{" "}
                {formatCount(rate.of, "decision")}. {UNCONVERGED_NOTE}
              </p>
            ),
        )}
        {key}
        <div class="panels">
          {TESTS.map((test) => (
            <Figure plot={(width) => curvePanel(curvesOf(evaluation, test), { test, width, ...size })} />
          ))}
        </div>
      </Section>
      <Section title="Quality against cost">
        <p class="muted">
          Δ is how far a curve moves from its start, on average, in the good direction. The cost is what a
          method would take alone, on the machine that made the run. {costNote(evaluation)}
        </p>
        {timedEstimatesOf(evaluation, TESTS[0]).length > 0 ? (
          <>
            {key}
            <div class="panels">
              {TESTS.map((test) => (
                <Figure
                  plot={(width) => costPanel(timedEstimatesOf(evaluation, test), { test, width, ...size })}
                />
              ))}
            </div>
          </>
        ) : (
          <MissingResult option="sumscope run">
            Records hold no timings. For costs, report on a folder written by
          </MissingResult>
        )}
        <Deltas evaluation={evaluation} />
      </Section>
    </>
  );
}

function Deltas({ evaluation }: { evaluation: EvaluationTables }): JSX.Element {
  const seconds = new Map(
    timedEstimatesOf(evaluation, TESTS[0]).map((estimate) => [estimate.method, estimate.seconds]),
  );
  const cell = ({ mean, interval }: Estimate): JSX.Element => (
    <td>
      {decimal(mean)} {interval && <small class="muted">{interval.map(decimal).join(" to ")}</small>}
    </td>
  );
  return (
    <div class="wide">
      <table class="deltas">
        <thead>
          <tr>
            <th>Method</th>
            {TESTS.map((test) => (
              <th>Δ {TEST_GUIDE[test].name}</th>
            ))}
            <th>Mean Δ</th>
            <th>Behind the leader</th>
            <th class="numeric">Seconds for those decisions</th>
          </tr>
        </thead>
        <tbody>
          {evaluation.methods
            .toSorted((a, b) => b.overall.mean - a.overall.mean)
            .map(({ method, tests, overall, behindLeader }) => (
              <tr>
                <th scope="row">{method}</th>
                {TESTS.map((test) => cell(tests[test].delta))}
                {cell(overall)}
                {method === evaluation.leader ? <td /> : cell(behindLeader)}
                <td class="numeric">{seconds.has(method) ? SECONDS.format(seconds.get(method)!) : "n/a"}</td>
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}
