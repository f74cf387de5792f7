import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { CorpusView } from "./corpus/view.js";
import type { Run, Summary } from "./data.js";
import { DocumentView } from "./document/view.js";
import { count } from "./format.js";
import { MapView } from "./map/view.js";
import { href, type Route, runKey, summaryRoute, useRoute } from "./route.js";
import { Provenance } from "./provenance.js";

export function App({ runs }: { runs: Run[] }): JSX.Element {
  const given = useRoute();
  const run = runs[Number(given.run) - 1] ?? runs[0];
  // One document says more than its map, so it opens first.
  const alone = run.summaries.length === 1 && given.view === undefined;
  const route = alone ? { document: run.summaries[0].id, ...given } : given;
  const view = route.document !== undefined ? "document" : route.view === "corpus" ? "corpus" : "map";
  const summary = run.byId.get(route.document ?? "");

  const lastRead = useRef<Summary | undefined>(undefined);
  lastRead.current = summary ?? lastRead.current;
  const firstReadable = run.summaries[run.articles[0] ?? 0];
  const tabs: [string, string, Route][] = [
    ["map", "Map", { run: runKey(run.index), view: "map" }],
    ["document", "Documents", summaryRoute(lastRead.current?.run === run ? lastRead.current : firstReadable)],
    ["corpus", "Corpus", { run: runKey(run.index), view: "corpus" }],
  ];
  useEffect(() => {
    scrollTo(0, 0);
  }, [view]);
  useEffect(() => {
    document.title = `${summary?.id ?? run.name} · sumscope`;
  }, [run, summary]);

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
          <bdi>{run.settings.model.name}</bdi> · {count(run.summaries.length, "document")} ·{" "}
          {count(run.points.length, "decision")}
        </span>
        {runs.length > 1 && (
          <nav class="segments" aria-label="Runs">
            {runs.map((other) => (
              <a
                href={href({ ...route, run: runKey(other.index) })}
                aria-current={other === run || undefined}
              >
                {other.name}
              </a>
            ))}
          </nav>
        )}
        <button class="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
          <span class="half-moon" />
        </button>
      </header>
      <main>
        {run.gaps && <p class="missing">This run is incomplete: {run.gaps}.</p>}
        {/* The map stays mounted, so that Back finds its filters and its area as they were. */}
        <div hidden={view !== "map"}>
          <MapView key={run.index} run={run} />
        </div>
        {view === "corpus" && <CorpusView key={run.index} run={run} runs={runs} />}
        {view === "document" &&
          (summary ? (
            <DocumentView summary={summary} route={route} />
          ) : (
            <p class="missing">
              This run has no document named “<bdi>{route.document}</bdi>”.
            </p>
          ))}
      </main>
      <Provenance run={run} />
    </>
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}
