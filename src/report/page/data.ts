/** Unpacks what the file holds: every decision at once, and an article when it is opened. */
import type { Mode } from "../../record.js";
import type { Span } from "../../text/span.js";
import type { MapPoint } from "../figures/map.js";
import { articleElement, CONTENTS_ELEMENT, type Contents, type RunContents } from "../html/contents.js";
import type { Evidence } from "../html/evidence.js";
import type { Support } from "../html/outline.js";

export interface Run extends Omit<RunContents, "outlines"> {
  index: number;
  summaries: Summary[];
  byId: Map<string, Summary>;
  points: Point[];
}

export interface Summary {
  run: Run;
  index: number;
  id: string;
  text: string;
  generated: boolean;
  /** Whether the file holds its article. */
  embedded: boolean;
  points: Point[];
  /** The same summary of the same article in the other run. */
  twin?: Summary;
  /** The same article there, whatever its summary. */
  sameArticle?: Summary;
}

/** A decision. */
export interface Point extends MapPoint, Span {
  summary: Summary;
  index: number;
  mode: Mode;
  support: Support | null;
  tag: string;
}

export async function loadRuns(): Promise<Run[]> {
  const contents = await unpack<Contents>(CONTENTS_ELEMENT);
  const runs = contents.runs.map(inflate);
  for (const [link, pairs] of [
    ["twin", contents.twins],
    ["sameArticle", contents.sameArticles],
  ] as const) {
    for (const [first, second] of pairs) {
      runs[0].summaries[first][link] = runs[1].summaries[second];
      runs[1].summaries[second][link] = runs[0].summaries[first];
    }
  }
  return runs;
}

const wholeFile = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export async function loadEvidence({ run, index }: Summary): Promise<Evidence> {
  await wholeFile;
  return unpack(articleElement(run.index, index));
}

async function unpack<T>(id: string): Promise<T> {
  const binary = atob(document.getElementById(id)!.textContent);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(json).json()) as T;
}

function inflate({ outlines, ...rest }: RunContents, index: number): Run {
  const run: Run = { ...rest, index, summaries: [], byId: new Map(), points: [] };
  const articles = new Set(run.articles);
  for (const [i, { id, summary: text, generated, marks }] of outlines.entries()) {
    const summary: Summary = { run, index: i, id, text, generated, embedded: articles.has(i), points: [] };
    for (const [index, [start, end, mode, support, tag, x, y, maxSentence]] of marks.entries()) {
      const point = { summary, index, start, end, mode, support, tag, x, y, maxSentence };
      summary.points.push(point);
      run.points.push(point);
    }
    run.summaries.push(summary);
    run.byId.set(id, summary);
  }
  return run;
}
