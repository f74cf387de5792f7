/** The paper's Table 2, and the statistics from sentence probing. */
import type { ComponentChildren, JSX } from "preact";
import { unprobedNote } from "../../../render/wording.js";
import type { Region, ModeStatistics } from "../../../studies/modes.js";
import { formatCount, decimal, percent, tagName } from "../format.js";
import { modeAttributes, MODE_GUIDE, MODE_ORDER, ModeBadge } from "../modes.js";
import { Bar, Section } from "../parts.js";

export function Regions({ statistics }: { statistics: ModeStatistics }): JSX.Element {
  const { regions, quartiles, hard, fusion, agreement, truncated, documents } = statistics;
  return (
    <Section title="Modes and their parts of speech">
      <div class="wide">
        <table class="regions">
          <thead>
            <tr>
              <th>Mode</th>
              <th class="numeric">Decisions</th>
              <th colSpan={2}>Share</th>
              <th colSpan={3}>Commonest parts of speech</th>
            </tr>
          </thead>
          <tbody>
            {MODE_ORDER.map((mode) => (
              <tr {...modeAttributes(mode)}>
                <th scope="row">
                  <ModeBadge mode={mode} /> {MODE_GUIDE[mode].name}
                </th>
                <Cells region={regions[mode]} />
              </tr>
            ))}
            <tr class="total">
              <th scope="row">All</th>
              <Cells region={regions.ALL} />
            </tr>
          </tbody>
        </table>
      </div>
      <dl class="facts">
        <Fact value={quartiles.all?.map(decimal).join(" · ") ?? "n/a"}>
          Quartiles of a token's probability given its best sentence alone
        </Fact>
        <Fact value={percent(hard?.ofCtx.share ?? null)}>
          of CTX decisions are hard: no one sentence is enough
        </Fact>
        <Fact value={percent(fusion?.ofHard.share ?? null)}>
          of the hard ones fuse two sentences{!fusion && <MissingOption option="--fusion" />}
        </Fact>
        <Fact value={percent(agreement?.share ?? null)}>
          of top tokens are the same for another summarizer with no article
          {!agreement && <MissingOption option="--other" />}
        </Fact>
        <Fact value={`${formatCount(truncated)} of ${formatCount(documents)}`}>
          articles were too long to be read to the end
        </Fact>
      </dl>
      {statistics.unprobed > 0 && <p class="missing">{unprobedNote(statistics)}</p>}
    </Section>
  );
}

function Cells({ region }: { region: Region }): JSX.Element {
  return (
    <>
      <td class="numeric">{formatCount(region.count)}</td>
      <td class="numeric">{percent(region.share)}</td>
      <td class="gauge">
        <Bar share={region.share ?? 0} />
      </td>
      {[0, 1, 2].map((rank) => {
        const found = region.tags.at(rank);
        return (
          <td>
            {found && (
              <>
                {tagName(found.tag)} <span class="muted">{percent(found.share)}</span>
              </>
            )}
          </td>
        );
      })}
    </>
  );
}

function Fact({ value, children }: { value: string; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <dt>{value}</dt>
      <dd class="muted">{children}</dd>
    </div>
  );
}

function MissingOption({ option }: { option: string }): JSX.Element {
  return (
    <>
      {" "}
      (needs <code>{option}</code>)
    </>
  );
}
