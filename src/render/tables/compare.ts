import type { Estimate } from "../../evaluation/bootstrap.js";
import { differences, SETTINGS, type Settings } from "../../options/settings.js";
import { MODES } from "../../record/record.js";
import type { Paired, RunComparison, RunSeries } from "../../studies/compare.js";
import { visible } from "../../text/printable.js";
import { changesNote } from "../wording.js";
import { FEWEST_DOCUMENTS } from "./evaluation.js";
import { formatCount, fixed, formatRange, type Table } from "./table.js";

const MAX_NAMED = 12;
const BY_WORD = "The runs split the text into different tokens, so whole words are compared.";
const SAME_SETTINGS = "The settings are the same.";

/**
 * Builds the tables for two runs. `differing` says how the second run's settings differ from the
 * first run's.
 */
export function comparisonTables(comparison: RunComparison, names: string[], differing?: string): Table[] {
  const { documents, unit, shares, changes, methods } = comparison;
  const enough = documents.shared >= FEWEST_DOCUMENTS;
  const cells = ({ first, second, difference }: Paired, format: (value: number) => string): string[] => {
    const cell = ({ mean, interval }: Estimate): string =>
      `${format(mean)} (${formatRange(interval, format)})`;
    const significant = enough && difference.interval && difference.interval[0] * difference.interval[1] > 0;
    return [cell(first), cell(second), cell(difference) + (significant ? " *" : "")];
  };
  const key =
    "Intervals are 95%, from resampling documents. The difference is the second run minus the first, and has a * if its interval excludes zero.";
  const left = documents.onlyFirst + documents.onlySecond;
  const tables: Table[] = [
    {
      title: sharesTitle(unit, documents.shared),
      head: ["mode", ...names, "difference"],
      align: "lrrr",
      rows: MODES.map((mode) => [mode, ...cells(shares[mode], (share) => fixed(100 * share, 1))]),
      notes: [
        key,
        ...(enough
          ? []
          : ["With so few documents the intervals are far too narrow, so no difference is marked with a *."]),
        ...(unit === "word" ? [BY_WORD] : []),
        ...(left > 0
          ? [
              `Left out: ${formatCount(documents.onlyFirst)} only in the first run, and ${formatCount(documents.onlySecond)} only in the second.`,
            ]
          : []),
        differing ? `In the second run, ${differing}.` : SAME_SETTINGS,
        ...(documents.sameSummary === 0
          ? [
              "No summary is the same in both. To compare token by token, use one run's folder as the input of the other run.",
            ]
          : []),
      ],
    },
  ];

  if (documents.sameSummary > 0) {
    tables.push({
      title: `From the first run's mode (rows) to the second's (columns)`,
      head: ["", ...MODES],
      align: "lrrrrr",
      rows: MODES.map((mode) => [mode, ...MODES.map((next) => formatCount(changes[mode][next]))]),
      notes: [changesNote(comparison), ...changedNames(comparison)],
    });
  }
  if (methods.length > 0) {
    tables.push({
      title: "Mean Δ of the four tests, on the decisions that both runs evaluated",
      head: ["method", "decisions", ...names, "difference"],
      align: "lrrrr",
      rows: methods.map((found) => [found.method, formatCount(found.decisions), ...cells(found, fixed)]),
    });
  }
  return tables;
}

/** Builds the table for more than two runs, which has a row for each. */
export function seriesTables(
  { documents, unit, runs, difference }: RunSeries,
  settings: Settings[],
): Table[] {
  const inPercent = (share: number): string => fixed(100 * share, 1);
  const cells = (shares: RunSeries["difference"]): string[] =>
    MODES.map(
      (mode) => `${inPercent(shares[mode].share)} (${formatRange(shares[mode].interval, inPercent)})`,
    );
  const differing = SETTINGS.map(([name]) => name).filter((name) =>
    settings.some((own) => differences(own, settings[0], [name])),
  );
  const left = runs.flatMap(({ label }, i) =>
    documents.unmatched[i] > 0 ? [`${formatCount(documents.unmatched[i])} of ${label}`] : [],
  );
  const notes = [
    "Intervals are 95%, and are computed from the same resamples of the documents for every run.",
    documents.shared < FEWEST_DOCUMENTS && "With so few documents the intervals are far too narrow.",
    unit === "word" && BY_WORD,
    left.length > 0 && `Documents that some run lacks are left out: ${left.join(", ")}.`,
    differing.length > 0 ? `The runs differ in these settings: ${differing.join(", ")}.` : SAME_SETTINGS,
    `${formatCount(documents.sameSummary)} of the documents have the same summary in every run.`,
  ];
  return [
    {
      title: sharesTitle(unit, documents.shared),
      head: ["run", ...MODES],
      align: "lrrrrr",
      rows: [
        ...runs.map(({ label, shares }) => [label, ...cells(shares)]),
        ["last minus first", ...cells(difference)],
      ],
      notes: notes.filter((note) => note !== false),
    },
  ];
}

function sharesTitle(unit: string, documents: number): string {
  return `Each mode's share of the ${unit}s, in percent, on ${formatCount(documents, "document")}`;
}

function changedNames({ changed }: RunComparison): string[] {
  const names = changed
    .slice(0, MAX_NAMED)
    .map(({ text, modes }) => `“${visible(text)}” (${modes.join(" to ")})`);
  const rest = changed.length > MAX_NAMED ? ", and more: --json lists all" : "";
  return names.length > 0 ? [`They are ${names.join(", ")}${rest}.`] : [];
}
