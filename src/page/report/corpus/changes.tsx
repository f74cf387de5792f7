/** Which tokens or words changed mode between two runs of the same summaries. */
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Mode } from "../../../record/record.js";
import { changesNote } from "../../../render/wording.js";
import type { Report, ReportRun } from "../data.js";
import { wordAround, wordRoute } from "../document/choice.js";
import { formatCount } from "../format.js";
import { DecisionList } from "../list.js";
import { MODE_ORDER, ModeBadge } from "../modes.js";
import { MissingResult, Section } from "../parts.js";
import { describeSettings } from "../provenance.js";
import { amendRoute } from "../route.js";

export const transitionLabel = (modes: Mode[]): string => modes.join(" to ");

export function Changes({
  runs,
  run,
  comparison,
  chosen,
}: Report & { run: ReportRun; chosen?: string }): JSX.Element {
  const [from, to] = runs;
  return (
    <Section title={`${comparison?.unit === "word" ? "Words" : "Tokens"} that changed mode`}>
      <Differences from={from} to={to} />
      {comparison?.documents.sameSummary ? (
        <ModeTransitions runs={runs} run={run} comparison={comparison} chosen={chosen} />
      ) : (
        <MissingResult option="sumscope run FIRST-RUN --out SECOND-RUN">
          The runs have no summary in common. To explain the same summaries twice, give one run as the data:
        </MissingResult>
      )}
    </Section>
  );
}

function ModeTransitions({
  runs: [from, to],
  run,
  comparison,
  chosen,
}: Required<Omit<Report, "series">> & { run: ReportRun; chosen?: string }): JSX.Element {
  const { unit, changes, changed } = comparison;
  const listed = useMemo(() => {
    const inCell = changed.filter(({ modes }) => transitionLabel(modes) === chosen);
    return (inCell.length > 0 ? inCell : changed).map(({ ids, decisions, modes }) => {
      const point = run.byId.get(ids[run.index])!.points[decisions[run.index]];
      const tokens = unit === "word" ? wordAround(point) : [point];
      return { ...point, start: tokens[0].start, end: tokens.at(-1)!.end, modes };
    });
  }, [chosen]);

  function cell(before: Mode, after: Mode): JSX.Element {
    const [move, size] = [transitionLabel([before, after]), changes[before][after]];
    if (before === after || size === 0) return <td class="muted">{formatCount(size)}</td>;
    return (
      <td>
        <button
          style={{ "--strength": String(size / changed.length) }}
          aria-label={`${move}: ${size}`}
          aria-pressed={move === chosen}
          onClick={() => amendRoute({ cell: move === chosen ? undefined : move })}
        >
          {formatCount(size)}
        </button>
      </td>
    );
  }

  return (
    <>
      <p role="status">{changesNote(comparison)}</p>
      <div class="changes">
        <div class="wide">
          <table class="moves">
            <caption class="muted">
              From <bdi>{from.name}</bdi> (rows) to <bdi>{to.name}</bdi> (columns). Choose a cell to list it.
            </caption>
            <thead>
              <tr>
                <td />
                {MODE_ORDER.map((mode) => (
                  <th scope="col">
                    <ModeBadge mode={mode} />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {MODE_ORDER.map((before) => (
                <tr>
                  <th scope="row">
                    <ModeBadge mode={before} />
                  </th>
                  {MODE_ORDER.map((after) => cell(before, after))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        <DecisionList
          name={`changes ${chosen}`}
          points={listed}
          routeOf={unit === "word" ? wordRoute : undefined}
          describe={({ modes }) => transitionLabel(modes)}
        />
      </div>
    </>
  );
}

function Differences({ from, to }: { from: ReportRun; to: ReportRun }): JSX.Element {
  const [before, after] = [from, to].map(({ settings }) => describeSettings(settings));
  const names = [...new Set([...before.keys(), ...after.keys()])];
  return (
    <ul class="differences muted">
      {names
        .filter((name) => before.get(name) !== after.get(name))
        .map((name) => (
          <li>
            {name}: <code>{before.get(name) ?? "none"}</code> → <code>{after.get(name) ?? "none"}</code>
          </li>
        ))}
    </ul>
  );
}
