/** The menu and buttons that move between a run's documents. */
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { abridged } from "../characters.js";
import type { ReportDocument } from "../data.js";
import { formatCount } from "../format.js";
import { href, summaryRoute } from "../route.js";

// A browser is slow to lay out a menu of ten thousand entries, so the menu lists only nearby documents.
const NEIGHBOURS = 250;

export function DocumentPicker({
  summary,
  method,
}: {
  summary: ReportDocument;
  method?: string;
}): JSX.Element {
  const { summaries } = summary.run;
  const go = (id: string): void => location.assign(href({ ...summaryRoute(summary), document: id, method }));
  const open = (index: number): void => go(summaries[index].id);
  const options = useMemo(
    () =>
      summaries
        .slice(Math.max(0, summary.index - NEIGHBOURS), summary.index + NEIGHBOURS)
        .map(({ index, id, embedded, text }) => (
          <option
            value={index}
          >{`${abridged(id, 24)}${embedded ? "" : " (no article)"} · ${abridged(text, 60)}`}</option>
        )),
    [summary],
  );
  return (
    <div class="picker">
      <button
        class="icon"
        aria-label="Previous document"
        disabled={summary.index === 0}
        onClick={() => open(summary.index - 1)}
      >
        ‹
      </button>
      <select
        aria-label="Document"
        value={summary.index}
        onChange={(event) => open(Number(event.currentTarget.value))}
      >
        {options}
      </select>
      <button
        class="icon"
        aria-label="Next document"
        disabled={summary.index === summaries.length - 1}
        onClick={() => open(summary.index + 1)}
      >
        ›
      </button>
      <span class="muted">
        {formatCount(summary.index + 1)} of {formatCount(summaries.length)}
      </span>
      {summaries.length > NEIGHBOURS && (
        <input
          aria-label="Go to the document with this id"
          placeholder="Go to an id"
          onChange={({ currentTarget: { value } }) => value.trim() && go(value.trim())}
        />
      )}
    </div>
  );
}
