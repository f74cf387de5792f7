/** Each mode's share over more than two runs, as `compare` gives it. */
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import { seriesFigure } from "../../../render/figures/series.js";
import type { RunSeries } from "../../../studies/compare.js";
import { formatCount, percent } from "../format.js";
import { MODE_ORDER, ModeBadge } from "../modes.js";
import { Figure, Section } from "../parts.js";

const MAX_FIGURE_WIDTH = 720;

export function Series({ series }: { series?: RunSeries }): JSX.Element {
  return (
    <Section title="Modes over the runs">
      {series ? <Shares series={series} /> : <p class="missing">The runs have no article in common.</p>}
    </Section>
  );
}

function Shares({ series }: { series: RunSeries }): JSX.Element {
  const plot = useCallback(
    (width: number) => seriesFigure(series, Math.min(width, MAX_FIGURE_WIDTH)),
    [series],
  );
  return (
    <>
      <p class="muted">
        These are the {formatCount(series.documents.shared, "document")} that every run has. The bands are 95%
        intervals. To follow one word through the runs, open a document and choose the word.
      </p>
      <Figure plot={plot} />
      <div class="wide">
        <table>
          <thead>
            <tr>
              <th>Run</th>
              {MODE_ORDER.map((mode) => (
                <th class="numeric">
                  <ModeBadge mode={mode} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {series.runs.map(({ label, shares }) => (
              <tr>
                <th scope="row">
                  <bdi>{label}</bdi>
                </th>
                {MODE_ORDER.map((mode) => (
                  <td class="numeric">{percent(shares[mode].share)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
