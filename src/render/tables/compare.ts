import type { Estimate } from "../../evaluation/bootstrap.js";
import { MODES } from "../../record/record.js";
import type { Paired, RunComparison } from "../../studies/compare.js";
import { visible } from "../../text/printable.js";
import { changesNote } from "../wording.js";
import { FEWEST_DOCUMENTS } from "./evaluation.js";
import { formatCount, fixed, formatRange, type Table } from "./table.js";

const MAX_NAMED = 12;

/**
 * Builds all the tables that `compare` prints. `differing` says how the second run's settings differ from the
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
    "Intervals are 95%, from resampling documents. The difference is the second less the first, and has a * if its interval leaves out 0.";
  const left = documents.onlyFirst + documents.onlySecond;
  const tables: Table[] = [
    {
      title: `Each mode's share of the ${unit}s, in percent, on ${formatCount(documents.shared, "document")}`,
      head: ["mode", ...names, "difference"],
      align: "lrrr",
      rows: MODES.map((mode) => [mode, ...cells(shares[mode], (share) => fixed(100 * share, 1))]),
      notes: [
        key,
        ...(enough
          ? []
          : ["With so few documents the intervals are far too narrow, so no difference gets one."]),
        ...(unit === "word"
          ? ["The runs cut the text into different tokens, so whole words are compared."]
          : []),
        ...(left > 0
          ? [
              `Left out: ${formatCount(documents.onlyFirst)} only in the first run, and ${formatCount(documents.onlySecond)} only in the second.`,
            ]
          : []),
        differing ? `In the second run, ${differing}.` : "The settings are the same.",
        ...(documents.sameSummary === 0
          ? ["No summary is the same in both. To compare token by token, give one run as the other's data."]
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

function changedNames({ changed }: RunComparison): string[] {
  const names = changed
    .slice(0, MAX_NAMED)
    .map(({ text, modes }) => `“${visible(text)}” (${modes.join(" to ")})`);
  const rest = changed.length > MAX_NAMED ? ", and more: --json lists all" : "";
  return names.length > 0 ? [`They are ${names.join(", ")}${rest}.`] : [];
}
