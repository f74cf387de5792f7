import type { Settings } from "../../record/record.js";
import type { Bigrams } from "../../studies/corpus/bigrams.js";
import { standInNote } from "../wording.js";
import { formatCount, fixed, type Table, withToken } from "./table.js";

const MAX_ROWS = 20;

/** Builds the paper's Table 4. */
export function bigramTable({ decisions, corpora, bigrams }: Bigrams, settings: Settings): Table {
  const title = "FT bigrams in training summaries: count(previous token, token) / count(previous token)";
  const rows = bigrams
    .slice(0, MAX_ROWS)
    .map(({ previous, token, decisions, counts }) => [
      withToken(previous?.text.trimStart() ?? "(start) ", token.text),
      formatCount(decisions),
      ...counts.map(({ frequency, of }) => (of > 0 ? fixed(frequency, 3) : "n/a")),
    ]);
  const isKnownIn = (corpus: number): boolean => bigrams.some(({ counts }) => counts[corpus].of > 0);
  const all = [
    "all FT decisions",
    formatCount(decisions),
    ...corpora.map(({ mean }, i) => (isKnownIn(i) ? fixed(mean!, 3) : "n/a")),
  ];
  const sizes = corpora.map(
    ({ name, summaries }) => `${formatCount(summaries, "summary", "summaries")} of ${name}`,
  );
  return {
    title,
    head: ["previous [token]", "decisions", ...corpora.map(({ name }) => name)],
    align: "l".padEnd(2 + corpora.length, "r"),
    rows: decisions > 0 ? [...rows, all] : [],
    notes: [
      decisions > 0 ? `Counted in ${sizes.join(", ")}.` : "The records hold no FT decision.",
      ...(bigrams.some(({ counts }) => counts.some(({ of }) => of === 0))
        ? ["n/a: the previous token never occurs in those summaries. In the mean, n/a counts as 0."]
        : []),
      ...(bigrams.length > MAX_ROWS
        ? [`These are ${MAX_ROWS} of ${formatCount(bigrams.length)} bigrams; --json lists all.`]
        : []),
      standInNote(settings),
    ],
  };
}
