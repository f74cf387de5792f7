import { join } from "node:path";
import { z } from "zod";
import { toSumscopeError, refuse } from "../../base/errors.js";
import { saveText } from "../../files/replace.js";
import { type OptionRules, validateOptions } from "../../options/validate.js";
import { abortSignal } from "../../options/values.js";
import { labelsOf } from "../../store/groups.js";
import { Comparer } from "../../studies/compare.js";
import type { Contents } from "./contents.js";
import { htmlFile } from "./file.js";
import { gather, type Gathered } from "./gather.js";
import { type ReportInput, sourcesOf } from "./sources.js";

export interface ReportOptions {
  /** The page to write. Its name ends in `.html`. */
  out: string;
  /** A folder for the map and the curves as SVG. */
  figures?: string;
  /** A name for each run. If all are numbers, such as training steps, they make the x axis of the modes' curve. */
  labels?: readonly string[];
  /** The ids of the documents whose articles the page holds. Default: the first ones, up to `embedSize`. */
  embed?: readonly string[];
  /** The room for articles, in MB. Default 30. */
  embedSize?: number;
  signal?: AbortSignal;
}

export interface ReportResult {
  /** The page, then the figures. */
  files: string[];
  runs: {
    name: string;
    documents: number;
    decisions: number;
    /** How many of the documents have their article in the page. */
    embedded: number;
    /** What an unfinished run lacks, in words. */
    gaps?: string;
  }[];
  /** Given several runs: how many summaries all of them have. */
  compared?: number;
}

/**
 * Writes one page that opens offline. Inputs with the same settings are pooled.
 * Where there are several sets of settings, the page shows each run and compares them.
 */
export async function writeReport(input: ReportInput, options: ReportOptions): Promise<ReportResult> {
  const { out, figures, labels, embed, embedSize = 30, signal } = checkedReportOptions(options);
  const sources = await sourcesOf(input);
  const given = sources.map(({ name }) => name);
  const names = labels ? labelsOf(given, labels) : given;
  const allowance = { ids: embed && new Set(embed), bytes: (embedSize * 1e6) / sources.length };
  const gathered: Gathered[] = [];
  const matches: string[][] = [];
  const comparer = sources.length > 1 ? new Comparer(sources.length, (ids) => matches.push(ids)) : undefined;
  for (const [i, source] of sources.entries()) {
    const labelled = { ...source, name: names[i] };
    const run = await gather(labelled, allowance, (record) => comparer?.add(i, record), signal).catch(
      (error) => {
        throw toSumscopeError(error, "INVALID_INPUT", `Cannot report on ${source.name}`);
      },
    );
    gathered.push(run);
  }
  const unknown = embed?.find((id) => !gathered.some(({ embedded }) => embedded.has(id)));
  if (unknown !== undefined) refuse(`Cannot embed "${unknown}": no document has that id.`);

  const runs = gathered.map(({ contents }) => contents);
  const contents: Contents = { runs, matches };
  if (comparer?.finish()) {
    contents.series = comparer.series(names);
    if (runs.length === 2) contents.comparison = comparer.ofTwo();
  }
  await saveText(
    out,
    htmlFile(
      contents,
      gathered.map(({ packed }) => packed),
    ),
  );
  return {
    files: [out, ...(figures === undefined ? [] : await saveFigures(figures, contents))],
    runs: runs.map(({ name, gaps, articles, statistics: { documents, decisions } }) => ({
      name,
      documents,
      decisions,
      embedded: articles.length,
      ...(gaps && { gaps }),
    })),
    ...(comparer && { compared: contents.series?.documents.sameSummary ?? 0 }),
  };
}

const REPORT_RULES: OptionRules<ReportOptions> = {
  // Requiring the extension also keeps a mistyped name from replacing the records.
  out: z.string("a file name that ends in .html").regex(/\.html?$/i),
  figures: z.string("a folder").min(1),
  labels: z.array(z.string("a list of names"), "a list of names"),
  embed: z.array(z.string("a list of ids"), "a list of ids"),
  embedSize: z.custom((size) => typeof size === "number" && size >= 0, "a number of MB from 0 up"),
  signal: abortSignal,
};

export function checkedReportOptions(options: ReportOptions): ReportOptions {
  const own = validateOptions("writeReport", options ?? {}, REPORT_RULES);
  if (own.out === undefined) refuse('Option "out" expects a file name that ends in .html.');
  return own;
}

async function saveFigures(folder: string, { runs, series }: Contents): Promise<string[]> {
  // Plot is slow to load, and few calls need it.
  const { seriesSvg, svgFigures } = await import("../../render/figures/svg.js");
  const paths: string[] = [];
  async function save(name: string, svg: string): Promise<void> {
    paths.push(join(folder, `${name}.svg`));
    await saveText(paths.at(-1)!, svg);
  }
  for (const [i, { outlines, evaluation, methods }] of runs.entries()) {
    const points = outlines.flatMap(({ marks }) =>
      marks.map(([, , , , , x, y, maxSentence]) => ({ x, y, maxSentence })),
    );
    for (const [name, svg] of svgFigures(points, evaluation, methods))
      await save(i === 0 ? name : `${name}-${i + 1}`, svg);
  }
  if (series && runs.length > 2) await save("modes", seriesSvg(series));
  return paths;
}
