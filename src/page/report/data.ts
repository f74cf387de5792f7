/** Unpacks what the file holds: every decision at once, and an article when it is opened. */
import type { Mode } from "../../record/record.js";
import type { Span } from "../../text/span.js";
import type { MapPoint } from "../../render/figures/map.js";
import { articleElement, CONTENTS_ELEMENT, type Contents, type RunContents } from "../html/contents.js";
import type { EmbeddedDocument } from "../../render/embedded.js";
import type { Need } from "../../render/wording.js";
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
  /** The start of the text that the user gave. */
  prefix?: string;
  /** Whether the file holds its article. */
  embedded: boolean;
  points: Point[];
  /** The same article in the other run, whatever its summary. */
  twin?: ReportDocument;
}

/** A decision. */
export interface Point extends MapPoint, Span {
  summary: ReportDocument;
  index: number;
  mode: Mode;
  /** Null without sentence probing. */
  hard: boolean | null;
  probability: { empty: number };
  need: Need | null;
  tag: string;
  /** The same token or word in the other run. */
  twin?: Point;
}

export interface Report extends Pick<Contents, "comparison"> {
  runs: ReportRun[];
}

export async function loadReport(): Promise<Report> {
  const contents = await unpack<Contents>(stored(CONTENTS_ELEMENT));
  if (contents.opensAt && !location.hash) location.replace(contents.opensAt);
  const runs = contents.runs.map(inflate);
  for (const { ids, decisions = [] } of contents.pairs) {
    const [first, second] = ids.map((id, run) => runs[run].byId.get(id)!);
    [first.twin, second.twin] = [second, first];
    for (const [i, k] of decisions)
      [first.points[i].twin, second.points[k].twin] = [second.points[k], first.points[i]];
  }
  return { runs, comparison: contents.comparison };
}

const wholeFile = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export async function loadEmbedded({ run, index }: ReportDocument): Promise<EmbeddedDocument> {
  await wholeFile;
  return unpack(stored(articleElement(run.index, index)));
}

const stored = (id: string): string => document.getElementById(id)!.textContent;

export function inflate({ outlines, ...rest }: RunContents, index: number): ReportRun {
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
