/** Renders the corpus phrases that end in a PT or FT decision. */
import type { Settings } from "../../record/record.js";
import type { Trace, TracedDecision } from "../../studies/corpus/trace.js";
import { printable } from "../../text/printable.js";
import { formatCount, type Table } from "../tables/table.js";
import { standInNote } from "../wording.js";
import { renderTables } from "./table.js";

const MAX_PHRASES = 10;
const LENGTHS = [0, 2, 3, 4, 5, 6, 7];

/**
 * Renders the longest phrases found and then the totals. The totals come last so that they stay on the
 * screen.
 */
export function renderTrace(trace: Trace, settings: Settings): string {
  return [...trace.corpora.flatMap(renderLongest), renderTables([totalsTable(trace, settings)])].join("\n\n");
}

function renderLongest({ name, traces }: Trace["corpora"][number]): string[] {
  // The tokens of one word share a phrase, so only the first token is kept.
  const words = traces.filter(
    ({ id, decision, phrases, longest }, i) =>
      longest > 0 &&
      !(
        traces[i - 1]?.id === id &&
        traces[i - 1].decision === decision - 1 &&
        traces[i - 1].phrases.at(-1)!.text === phrases.at(-1)!.text
      ),
  );
  const rest = words.length - MAX_PHRASES;
  const shown = words.sort((a, b) => b.longest - a.longest).slice(0, MAX_PHRASES);
  return [
    ...shown.map((traced) => renderDecision(traced, name)),
    ...(rest > 0 ? [printable(`And ${formatCount(rest)} more in ${name}; --json lists all.`)] : []),
  ];
}

function renderDecision(
  { id, decision, mode, word, phrases, longest, places }: TracedDecision,
  corpus: string,
): string {
  const counts = phrases.map(({ words, documents }) => `${words}: ${formatCount(documents)}`).join("  ");
  return [
    `${id}, decision ${decision} (${mode}): "${word}", in "${phrases[longest - 2].text}"`,
    `  documents of ${corpus} with its last n words   ${counts}`,
    ...places.map(
      ({ document, before, text, after }) =>
        `  ${document}: ${`${before}[${text}]${after}`.replace(/\s+/g, " ")}`,
    ),
  ]
    .map((line) => printable(line))
    .join("\n");
}

function totalsTable({ decisions, untraceable, corpora }: Trace, settings: Settings): Table {
  return {
    title: `${formatCount(decisions, "PT or FT decision")}, by the words of the longest phrase that ends in one and is in the corpus`,
    head: ["corpus", "documents", "mode", "none", ...LENGTHS.slice(1).map(String)],
    align: "lrl".padEnd(LENGTHS.length + 3, "r"),
    rows: corpora.flatMap(({ name, documents, traces }) =>
      ["PT", "FT"].map((mode) => [
        name,
        formatCount(documents),
        mode,
        ...LENGTHS.map((n) =>
          formatCount(traces.filter((one) => one.mode === mode && one.longest === n).length),
        ),
      ]),
    ),
    notes: [
      ...(untraceable > 0
        ? [
            `Decisions that were not searched for, because they are punctuation or a summary's first word: ${formatCount(untraceable)}.`,
          ]
        : []),
      "A phrase in the corpus shows that the model could have learnt it there, but does not prove that the model did.",
      standInNote(settings),
    ],
  };
}
