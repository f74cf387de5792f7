// Each function here makes a check for one of the manual's examples. A check receives the example's `stdout` and
// `stderr`, and `path`, which locates a file in the folder where the example ran.
import { readFileSync } from "node:fs";
import { valuesIn } from "./runs.js";
import { parseJsonLines, readFigureText, readReportRuns, readTable, withoutSpaces } from "./written.js";

export const MODES = ["LM", "CTX", "PT", "FT", "OTHER"];

const idsOf = (values) => values.map(({ id }) => id);
const literal = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
const wrote = (name) => new RegExp(`^Wrote .*${literal(name)}`, "m");

/** Standard output contains each string, and matches each regular expression. */
export const prints =
  (...patterns) =>
  (t, { stdout }) => {
    for (const pattern of patterns)
      t.regex(stdout, typeof pattern === "string" ? new RegExp(literal(pattern)) : pattern);
  };

/** The lines of standard output match the pattern, and its first group spells the text from line to line. */
export const printsPieces =
  (pattern, text) =>
  (t, { stdout }) => {
    const pieces = stdout.match(/.+/g).map((line) => pattern.exec(line)?.[1] ?? `<unexpected: ${line}>`);
    t.is(pieces.join(""), text);
  };

/** Standard output is JSON Lines, and each line has the fields of its counterpart. */
export const printsJson =
  (...expected) =>
  (t, { stdout }) => {
    const values = parseJsonLines(stdout);
    t.is(values.length, expected.length);
    t.like(values, expected);
  };

/** `explain` prints each document with a summary, and with shares of the modes that add up to the whole. */
export const explains =
  (ids, origin = "generated") =>
  (t, { stdout }) => {
    const heading = new RegExp(
      `^(\\w+) +\\(${origin} summary of \\d+ tokens; \\d+ source tokens\\)\n\n +\\S`,
      "gm",
    );
    t.deepEqual(
      [...stdout.matchAll(heading)].map(([, id]) => id),
      ids,
    );
    const shares = [...stdout.matchAll(/^ +\S{3} ([\w-]+) +(\d+)% /gm)];
    t.deepEqual(
      shares.map(([, mode]) => mode),
      ids.flatMap(() => ["LM", "CTX", "CTX-Hd", "PT", "FT", "OTHER"]),
    );
    // Each share is rounded to a whole percent.
    const total = shares.reduce((sum, [, , share]) => sum + Number(share), 0);
    t.true(Math.abs(total - 100 * ids.length) <= shares.length / 2, stdout);
  };

/** `run` says that the folder is complete. The folder has these documents, and each record has the given fields. */
export const writesRun =
  (folder, ids, fields) =>
  (t, { stdout, stderr, path }) => {
    t.is(stdout, "");
    t.regex(stderr, new RegExp(`^${ids.length} of ${ids.length} documents are in ${folder}\\.$`, "m"));
    const records = valuesIn(path(folder), "records");
    t.deepEqual(idsOf(records).sort(), ids.toSorted());
    for (const record of records) t.like(record, fields);
  };

/** The second run has the summaries of the first. */
export const keepsSummaries =
  (first, second) =>
  (t, { path }) => {
    // Records are stored as they finish, so their order must not count.
    const summariesIn = (folder) =>
      Object.fromEntries(valuesIn(path(folder), "records").map(({ id, summary }) => [id, summary.text]));
    t.deepEqual(summariesIn(second), summariesIn(first));
  };

export const decisionsIn = (folder) => valuesIn(folder, "records").flatMap(({ decisions }) => decisions);

/** `stats` prints the number of documents, and each mode's number of decisions in the run. */
export const printsStats = (folder, documents) => (t, output) => {
  const decisions = decisionsIn(output.path(folder));
  const count = (mode) => decisions.filter((decision) => decision.mode === mode).length;
  // The cells are separated by spaces in the terminal, and by ampersands in LaTeX.
  prints(
    `${decisions.length} decisions of ${documents} documents`,
    ...MODES.map((mode) => new RegExp(`^ +${mode}[ &]+${count(mode)}[ &]+[\\d.]+\\\\?%`, "m")),
    "Quartiles of max P",
    "CTX-Hd, of all decisions",
  )(t, output);
};

/** `compare` prints each mode's share in both runs, with intervals, and the difference. */
export const printsComparison = (unit, documents) =>
  prints(
    new RegExp(`share of the ${unit}.* on ${documents} documents`),
    ...MODES.map((mode) => new RegExp(`^ +${mode}( +\\S+ \\(\\S+ to \\S+\\)){3}`, "m")),
    new RegExp(`\\d+ of \\d+ ${unit} .* changed mode`),
  );

/** A dry run prints the lines that docs/runs.md lists, for the eight bundled articles. */
export const printsPlan = (...stages) =>
  prints(
    /^documents +8$/m,
    ...["sources", "passes", "time", "memory", "disk", "rate", "summaries"].map(
      (name) => new RegExp(`^${name} .*\\d`, "m"),
    ),
    ...stages.map((stage) => new RegExp(`^stages .*${literal(stage)} \\d+%`, "m")),
  );

/** The command names the page that it wrote. The page has one run for each list of documents. */
export const writesReport =
  (name, ...runs) =>
  (t, { stderr, path }) => {
    t.regex(stderr, wrote(name));
    t.deepEqual(
      readReportRuns(path(name)).map(({ outlines }) => idsOf(outlines).sort()),
      runs.map((ids) => ids.toSorted()),
    );
  };

/** The command names the figure that it wrote, and the figure shows each text. */
export const writesFigure =
  (name, ...texts) =>
  (t, { stderr, path }) => {
    t.regex(stderr, wrote(name));
    for (const text of texts) t.regex(readFigureText(path(name)), new RegExp(literal(withoutSpaces(text))));
  };

/** `figure` draws the summary of the run's first record, with a legend of the modes. */
export const drawsFirstSummary = (name, folder) => (t, output) => {
  const [{ summary }] = valuesIn(output.path(folder), "records");
  writesFigure(name, summary.text, "CTX:", "LM:")(t, output);
};

/** `export` says how many rows it wrote. The file has so many, with these columns and from these runs. */
export const writesTable =
  (name, runs, columns) =>
  async (t, { stderr, path }) => {
    const rows = await readTable(path(name));
    t.regex(stderr, new RegExp(`^Wrote ${rows.length.toLocaleString("en")} \\w+ to ${literal(name)}`, "m"));
    t.deepEqual([...new Set(rows.map(({ run }) => run))], runs);
    t.deepEqual(
      columns.filter((column) => !(column in rows[0])),
      [],
    );
  };

/** The file has a LaTeX table with a row for each mode, and `wc` has printed its length. */
export const writesLatex =
  (name) =>
  (t, { stdout, path }) => {
    const latex = readFileSync(path(name), "utf8");
    t.is(stdout.trim(), `${latex.match(/\n/g).length} ${name}`);
    for (const mode of MODES) t.regex(latex, new RegExp(`\\\\begin\\{tabular\\}[^]*^ +${mode} & \\d`, "m"));
  };
