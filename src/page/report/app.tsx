/** The report's root component, which shows the map, a document or the corpus view according to the URL. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { CorpusView } from "./corpus/view.js";
import type { Report, ReportRun } from "./data.js";
import { choiceIn, choiceOf, choiceRoute } from "./document/choice.js";
import { StoredDocument } from "./document/stored.js";
import { formatCount } from "./format.js";
import { MapView } from "./map/view.js";
import { Notices } from "./parts.js";
import { ProvenancePanel } from "./provenance.js";
import { href, matchesUrlValue, type Route, runKey, summaryRoute, useRoute } from "./route.js";
import { useScrollMemory } from "./scroll.js";
import { ThemeSwitch } from "./theme.js";

export function App({ runs, comparison, series }: Report): JSX.Element {
  const given = useRoute();
  const run = runs[Number(given.run) - 1] ?? runs[0];
  // A run with a single document opens on that document, which is more informative than its map.
  const alone = run.summaries.length === 1 && given.view === undefined;
  const route = alone ? { document: run.summaries[0].id, ...given } : given;
  const view = route.document !== undefined ? "document" : route.view === "corpus" ? "corpus" : "map";
  const summary =
    run.byId.get(route.document ?? "") ?? run.summaries.find(({ id }) => matchesUrlValue(id, route.document));
  const notices = [
    given.run !== undefined &&
      !runs[Number(given.run) - 1] &&
      `This report has no run “${given.run}”, so the first is shown.`,
    !["map", "corpus", undefined].includes(given.view) && `There is no view “${given.view}”.`,
  ];

  // The tab of the documents returns to the word that the reader left.
  const lastRead = useRef<{ run: ReportRun; route: Route }>(undefined);
  if (summary)
    lastRead.current = { run, route: { ...summaryRoute(summary), decision: route.decision, sum: route.sum } };
  const firstReadable = run.summaries[run.articles[0] ?? 0];
  const tabs: [string, string, Route][] = [
    ["map", "Map", { run: runKey(run.index), view: "map" }],
    [
      "document",
      "Documents",
      lastRead.current?.run === run ? lastRead.current.route : summaryRoute(firstReadable),
    ],
    ["corpus", "Corpus", { run: runKey(run.index), view: "corpus" }],
  ];
  useScrollMemory(view, route);
  useEffect(() => {
    document.title = `${summary?.id ?? run.name} · sumscope`;
  }, [run, summary]);

  /**
   * Returns the route to the same place in `other`. A decision's index is not valid in another summary, so it
   * is translated.
   */
  function inRun(other: ReportRun): Route {
    const same = { ...route, run: runKey(other.index) };
    if (other === run || !summary) return same;
    const twin = summary.twins.at(other.index);
    if (!twin) return { run: same.run, view: "map" };
    const point = summary.points[Number(route.decision)];
    const found = point && choiceIn(twin, choiceOf(point, route.sum === "word"));
    return found ? choiceRoute(found) : summaryRoute(twin);
  }

  return (
    <>
      <header class="masthead">
        <span class="wordmark">sumscope</span>
        <nav class="tabs" aria-label="Views">
          {tabs.map(([name, label, to]) => (
            <a href={href(to)} aria-current={name === view ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class="about muted">
          <bdi>{run.settings.model.name}</bdi> · {formatCount(run.summaries.length, "document")} ·{" "}
          {formatCount(run.points.length, "decision")}
        </span>
        {runs.length > 1 && (
          <nav class="segments" aria-label="Runs">
            {runs.map((other) => (
              <a href={href(inRun(other))} aria-current={other === run || undefined}>
                {other.name}
              </a>
            ))}
          </nav>
        )}
        <ThemeSwitch />
      </header>
      <main>
        {run.gaps && <p class="missing">This run is incomplete: {run.gaps}.</p>}
        <Notices notices={notices} />
        {/* The map stays mounted, because a large map is slow to draw. */}
        <div hidden={view !== "map"}>
          <MapView key={run.index} run={run} route={route} shown={view === "map"} />
        </div>
        {view === "corpus" && (
          <CorpusView
            key={run.index}
            run={run}
            runs={runs}
            comparison={comparison}
            series={series}
            route={route}
          />
        )}
        {view === "document" &&
          (summary ? (
            <StoredDocument summary={summary} route={route} />
          ) : (
            <p class="missing">
              This run has no document named “<bdi>{route.document}</bdi>”.
            </p>
          ))}
      </main>
      <ProvenancePanel run={run} />
    </>
  );
}
