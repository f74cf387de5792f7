/** Which tokens changed mode between two runs of the same summaries. */
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Mode } from "../../../record.js";
import type { Point, Run } from "../data.js";
import { count, percent } from "../format.js";
import { MODE_ORDER, ModeBadge } from "../modes.js";
import { DecisionList, Missing, Section } from "../parts.js";
import { describeSettings } from "../provenance.js";
import { amendRoute } from "../route.js";

const twinOf = ({ summary, index }: Point): Point => summary.twin!.points[index];
const moveOf = (before: Mode, after: Mode): string => `${before} to ${after}`;

export function Changes({ from, to, chosen }: { from: Run; to: Run; chosen?: string }): JSX.Element {
  const { shared, changed, byMove } = useMemo(() => {
    const shared = from.points.filter(({ summary }) => summary.twin);
    const byMove = Map.groupBy(shared, (point) => moveOf(point.mode, twinOf(point).mode));
    return { shared, byMove, changed: shared.filter((point) => point.mode !== twinOf(point).mode) };
  }, [from]);
  const twins = from.summaries.filter(({ twin }) => twin).length;

  function cell(before: Mode, after: Mode): JSX.Element {
    const move = moveOf(before, after);
    const size = byMove.get(move)?.length ?? 0;
    if (before === after || size === 0) return <td class="muted">{count(size)}</td>;
    return (
      <td>
        <button
          style={{ "--strength": String(size / changed.length) }}
          aria-label={`${move}: ${size}`}
          aria-pressed={move === chosen}
          onClick={() => amendRoute({ cell: move === chosen ? undefined : move })}
        >
          {count(size)}
        </button>
      </td>
    );
  }

  return (
    <Section title="Tokens that changed mode">
      <Differences from={from} to={to} />
      {shared.length === 0 ? (
        <Missing option="sumscope run FIRST-RUN --out SECOND-RUN">
          The runs have no summary in common. To explain the same summaries twice, give one run as the data:
        </Missing>
      ) : (
        <>
          <p role="status">
            <strong>
              {count(changed.length)} of {count(shared.length, "token")} (
              {percent(changed.length / shared.length)}) changed mode
            </strong>{" "}
            in the {count(twins, "document")} that both runs have with the same summary.
          </p>
          <div class="changes">
            <div class="wide">
              <table class="moves">
                <caption class="muted">
                  From <bdi>{from.name}</bdi> (rows) to <bdi>{to.name}</bdi> (columns). Choose a cell to list
                  it.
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
              points={byMove.get(chosen ?? "") ?? changed}
              describe={(point) => moveOf(point.mode, twinOf(point).mode)}
            />
          </div>
        </>
      )}
    </Section>
  );
}

function Differences({ from, to }: { from: Run; to: Run }): JSX.Element {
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
