/** Renders the summaries that share word 7-grams with a corpus document. */
import type { CorpusOverlap, Overlap, OverlapMatch } from "../../studies/corpus/overlap.js";
import { printable } from "../../text/printable.js";
import { formatCount, percent } from "../tables/table.js";
import { renderTables, wrap } from "./table.js";

const MAX_MATCHES = 10;

/** Renders the best matches and then the totals. The totals come last so that they stay on the screen. */
export function renderOverlap({ summaries, tooShort, corpora }: Overlap): string {
  const totals = renderTables([
    {
      title: `Of ${formatCount(summaries, "summary", "summaries")}, those that share more than three word 7-grams with one document`,
      head: ["corpus", "documents", "found", "share"],
      align: "lrrr",
      rows: corpora.map(({ name, documents, found }) => [
        name,
        formatCount(documents),
        formatCount(found.count),
        percent(found.share, 2),
      ]),
      notes: tooShort > 0 ? [`Too short ever to be found: ${formatCount(tooShort)}.`] : [],
    },
  ]);
  return [...corpora.flatMap(renderMatches), totals].join("\n\n");
}

function renderMatches({ name, matches }: CorpusOverlap): string[] {
  const rest = matches.length - MAX_MATCHES;
  return [
    ...matches.slice(0, MAX_MATCHES).map((match) => renderMatch(match, name)),
    ...(rest > 0 ? [printable(`And ${formatCount(rest)} more in ${name}; --json lists all.`)] : []),
  ];
}

function renderMatch(
  { id, summary, grams, shared, document, documents, passage }: OverlapMatch,
  corpus: string,
): string {
  const others = documents > 1 ? `, the best of ${formatCount(documents)} documents` : "";
  const quote = (label: string, text: string): string =>
    `  ${label}  ${wrap(text, 88).join(`\n${" ".repeat(11)}`)}`;
  return [
    printable(`${id} shares ${shared} of its ${grams} 7-grams with ${document} (${corpus}${others})`),
    quote("summary", summary),
    quote("passage", passage),
  ].join("\n");
}
