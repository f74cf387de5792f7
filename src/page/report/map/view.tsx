/** The map view: the chart, its filters, and the list of matching decisions. */
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Mode } from "../../../record/record.js";
import { NEEDS, unprobedNote } from "../../../render/wording.js";
import type { Point, ReportRun } from "../data.js";
import { bestSentence, formatCount, decimal, percent, tagName } from "../format.js";
import { DecisionList } from "../list.js";
import { modeAttributes, MODE_GUIDE, MODE_ORDER, ModeBadge } from "../modes.js";
import { isPhone, StandInNote, MissingResult, Notices } from "../parts.js";
import type { Route } from "../route.js";
import { MapChart } from "./chart.js";
import {
  type Area,
  areaOf,
  filtered,
  type Filters,
  filtersOf,
  PROBED_NEEDS,
  setArea,
  setFilters,
  unknownFilters,
  within,
} from "./filters.js";

export function MapView({
  run,
  route,
  shown,
}: {
  run: ReportRun;
  route: Route;
  shown: boolean;
}): JSX.Element {
  const [filters, area] = [filtersOf(route), areaOf(route)];
  const filtersKey = JSON.stringify(filters);
  const points = useMemo(() => filtered(run, filters), [run, filtersKey]);
  const listed = useMemo(() => (area ? within(points, area) : points), [points, route.area]);
  const narrowed = area !== undefined || Object.values(filters).some((value) => String(value));
  const chart = useRef<HTMLElement>(null);

  function list(next?: Area): void {
    setArea(next);
    // On a phone, the list is right below the map.
    if (next && isPhone()) chart.current!.scrollIntoView();
  }

  function clear(): void {
    setFilters({ modes: [], support: "", tag: "", text: "" });
    setArea(undefined);
  }

  return (
    <>
      <div class="intro">
        <h1>Where did each word come from?</h1>
        <p>
          Each dot is a <em>decision</em>: one token (a word, or a piece of one) of a summary. Two models were
          asked for it without seeing the article: a plain language model, and the summarizer itself. The
          further right and up it lies, the more their answers differ from the real one.
        </p>
      </div>
      {shown && <Notices notices={unknownFilters(run, route)} />}
      <div class="atlas">
        <ModeCards run={run} chosen={filters.modes} onChange={(modes) => setFilters({ modes })} />
        <section class="card chart" aria-label="Map" ref={chart}>
          <MapChart points={points} area={area} onArea={list} />
          <p class="muted hint">
            Click a dot to open it, or drag to list an area.{" "}
            <span class="keys">
              Once you have clicked the map or tabbed to it, the keys L, C, P and F list a whole region.
            </span>
          </p>
        </section>
        <section class="card listing" aria-label="Decisions">
          <FilterBar run={run} filters={filters} onChange={setFilters} />
          <p class="tally">
            <span role="status">
              <strong>{formatCount(listed.length, "decision")}</strong>
              {area &&
                ` in ${decimal(area.x1)}–${decimal(area.x2)} × ${decimal(area.y1)}–${decimal(area.y2)}`}
            </span>
            {narrowed && <button onClick={clear}>Clear</button>}
          </p>
          <DecisionList
            name={`map ${run.index} ${filtersKey} ${route.area}`}
            points={listed}
            describe={describe}
          />
        </section>
      </div>
      <p class="muted hint">
        A larger dot holds more decisions. Its colour is the token's probability when the summarizer reads
        only the most helpful sentence. {unprobedNote(run.statistics)}
      </p>
      <StandInNote run={run} />
      {run.articles.length < run.summaries.length && (
        <MissingResult option="sumscope report --embed ID…">
          The map and the tables cover every decision, but this file holds the articles of only{" "}
          {formatCount(run.articles.length)} of the {formatCount(run.summaries.length, "document")}. Choose
          others with
        </MissingResult>
      )}
    </>
  );
}

function ModeCards(props: {
  run: ReportRun;
  chosen: Mode[];
  onChange: (modes: Mode[]) => void;
}): JSX.Element {
  const { run, chosen, onChange } = props;
  const toggled = (mode: Mode): Mode[] =>
    chosen.includes(mode) ? chosen.filter((other) => other !== mode) : [...chosen, mode];
  return (
    <div class="modes" role="group" aria-label="Filter by mode">
      {MODE_ORDER.map((mode) => (
        <button
          aria-pressed={chosen.includes(mode)}
          onClick={() => onChange(toggled(mode))}
          {...modeAttributes(mode)}
        >
          <span class="heading">
            <ModeBadge mode={mode} />
            <strong>{MODE_GUIDE[mode].name}</strong>
            <span class="share">{percent(run.statistics.regions[mode].share)}</span>
          </span>
          <span class="muted">{MODE_GUIDE[mode].meaning}</span>
        </button>
      ))}
      <p class="muted hint">These shares are of all the decisions, whatever the filters.</p>
    </div>
  );
}

function FilterBar(props: {
  run: ReportRun;
  filters: Filters;
  onChange: (some: Partial<Filters>) => void;
}): JSX.Element {
  const { run, filters, onChange } = props;
  const tags = useMemo(() => Array.from(new Set(run.points.map((point) => point.tag))).sort(), [run]);
  // The menu offers only the kinds of evidence that this run can know. An empty list would wrongly suggest
  // that no token needs several sentences.
  const { hard, unprobed } = run.statistics;
  const unknowable = hard ? (unprobed > 0 ? [] : ["unprobed"]) : PROBED_NEEDS;
  const needs = Object.entries(NEEDS).filter(
    ([need]) => need === filters.support || !unknowable.includes(need),
  );
  return (
    <div class="filters">
      <input
        type="search"
        aria-label="Text"
        placeholder="Find a word or phrase"
        value={filters.text}
        onInput={(event) => onChange({ text: event.currentTarget.value })}
      />
      <select
        aria-label="Part of speech"
        value={filters.tag}
        onChange={(event) => onChange({ tag: event.currentTarget.value })}
      >
        <option value="">Any part of speech</option>
        {/* An address may name a tag that the run lacks, and the box would then stay blank. */}
        {[...new Set([...tags, filters.tag])].filter(Boolean).map((tag) => (
          <option value={tag}>
            {tagName(tag)} ({tag})
          </option>
        ))}
      </select>
      <select
        aria-label="Evidence"
        value={filters.support}
        onChange={(event) => onChange({ support: event.currentTarget.value as Filters["support"] })}
      >
        <option value="">Any evidence</option>
        {needs.map(([need, name]) => (
          <option value={need}>CTX: {name}</option>
        ))}
      </select>
    </div>
  );
}

function describe({ mode, tag, maxSentence }: Point): string {
  return `${mode} · ${tagName(tag)} · ${bestSentence(maxSentence)}`;
}
