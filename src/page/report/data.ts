/** Unpacks the data in the HTML file: all decisions at the start, and each article when it is opened. */
import type { Mode } from "../../record/record.js";
import type { EmbeddedDocument } from "../../render/embedded.js";
import type { MapPoint } from "../../render/figures/map.js";
import type { Need } from "../../render/wording.js";
import type { Span } from "../../text/span.js";
import { articleElement, CONTENTS_ELEMENT, type Contents, type RunContents } from "../html/contents.js";
import { unpack } from "./packing.js";

export interface ReportRun extends Omit<RunContents, "outlines"> {
  index: number;
  summaries: ReportDocument[];
  byId: Map<string, ReportDocument>;
  points: Point[];
}

export interface ReportDocument {
  run: ReportRun;
  index: number;
  id: string;
  text: string;
  generated: boolean;
  /** The beginning of the summary, if the user supplied it. */
  prefix?: string;
  /** Whether the HTML file includes this document's article. */
  embedded: boolean;
  points: Point[];
  /** The documents with this article, one for each run, even if their summaries differ. It is empty if a run lacks the article. */
  twins: ReportDocument[];
}

/** One decision, which is a point on the map. */
export interface Point extends MapPoint, Span {
  summary: ReportDocument;
  index: number;
  mode: Mode;
  /** Null without sentence probing. */
  hard: boolean | null;
  probability: { empty: number };
  need: Need | null;
  tag: string;
}

export interface Report extends Pick<Contents, "comparison" | "series"> {
  runs: ReportRun[];
}

export async function loadReport(): Promise<Report> {
  const contents = await unpack<Contents>(packedText(CONTENTS_ELEMENT));
  if (contents.opensAt && !location.hash) location.replace(contents.opensAt);
  const runs = contents.runs.map(expandRun);
  for (const ids of contents.matches ?? []) {
    const twins = ids.map((id, run) => runs[run].byId.get(id)!);
    for (const twin of twins) twin.twins = twins;
  }
  return { runs, comparison: contents.comparison, series: contents.series };
}

const fileLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export async function loadEmbedded({ run, index }: ReportDocument): Promise<EmbeddedDocument> {
  await fileLoaded;
  return unpack(packedText(articleElement(run.index, index)));
}

const packedText = (id: string): string => document.getElementById(id)!.textContent;

export function expandRun({ outlines, ...rest }: RunContents, index: number): ReportRun {
  const run: ReportRun = { ...rest, index, summaries: [], byId: new Map(), points: [] };
  const articles = new Set(run.articles);
  for (const [i, { id, summary: text, generated, prefix, marks }] of outlines.entries()) {
    const summary: ReportDocument = {
      run,
      index: i,
      id,
      text,
      generated,
      prefix,
      embedded: articles.has(i),
      points: [],
      twins: [],
    };
    for (const [index, [start, end, mode, need, tag, x, y, maxSentence, hard, empty]] of marks.entries()) {
      const point = {
        summary,
        index,
        start,
        end,
        mode,
        need,
        tag,
        x,
        y,
        maxSentence,
        hard,
        probability: { empty },
      };
      summary.points.push(point);
      run.points.push(point);
    }
    run.summaries.push(summary);
    run.byId.set(id, summary);
  }
  return run;
}
