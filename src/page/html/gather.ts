/** Reads a run once, and keeps what its report needs. */

import { isBaseline } from "../../attribution/word-scores.js";
import { SumscopeError } from "../../base/errors.js";
import { hasFindings } from "../../check/finding.js";
import { review } from "../../check/review/review.js";
import { Shortlist } from "../../check/review/shortlist.js";
import { EvaluationTally } from "../../evaluation/tables.js";
import type { SummaryRecord } from "../../record/record.js";
import { embed } from "../../render/embedded.js";
import { describeGaps } from "../../store/records.js";
import { ModeTally } from "../../studies/modes.js";
import { paced } from "../../studies/records.js";
import { tagsOf } from "../../text/tags.js";
import type { RunContents } from "./contents.js";
import { packDocument } from "./file.js";
import { type DocumentOutline, outlineOf } from "./outline.js";
import type { ReportedRun } from "./sources.js";

export interface Gathered {
  contents: RunContents;
  /** The embedded documents, in the order of `contents.articles`. */
  packed: string[];
  /** The ids of the embedded documents, as their records have them. */
  embedded: Set<string>;
}

/**
 * Which articles to embed: the articles with these `ids`, or without `ids`, the first articles that fit in
 * `bytes`.
 */
export interface Allowance {
  ids?: ReadonlySet<string>;
  bytes: number;
}

const RISKIEST_SHOWN = 12;

/** `onRecord` gets each record under the id that it has on the page. */
export async function gather(
  source: ReportedRun,
  allowance: Allowance,
  onRecord: (record: SummaryRecord) => void,
  signal?: AbortSignal,
): Promise<Gathered> {
  const [statistics, evaluation] = [new ModeTally(), new EvaluationTally()];
  const shortlist = new Shortlist(RISKIEST_SHOWN);
  const outlines: DocumentOutline[] = [];
  const articles: number[] = [];
  const gathered = { packed: [] as string[], embedded: new Set<string>() };
  const distinct = distinctNames();
  let bytesLeft = allowance.bytes;

  for await (const record of paced(source.records(), signal)) {
    const named = { ...record, id: distinct(record.id) };
    const tags = tagsOf(record);
    statistics.add(named, tags);
    evaluation.add(record);
    const spans = hasFindings(named) ? review(named) : [];
    shortlist.add(named, spans);
    onRecord(named);
    const index = outlines.push(outlineOf(named, tags)) - 1;

    const { ids } = allowance;
    if (ids ? !ids.has(record.id) && !ids.has(named.id) : bytesLeft <= 0) continue;
    const packed = await packDocument(embed(record, spans));
    bytesLeft -= packed.length;
    if (!ids && bytesLeft < 0) continue;
    articles.push(index);
    gathered.packed.push(packed);
    gathered.embedded.add(record.id).add(named.id);
  }
  if (outlines.length === 0) throw new SumscopeError("INVALID_INPUT", `${source.name} holds no records yet.`);
  for await (const { costs } of source.costs?.() ?? []) evaluation.addCosts(costs);

  const { name, settings } = source;
  const methods = settings.methods.map((method) => ({ name: method, baseline: isBaseline(method) }));
  const gaps = source.status && describeGaps(await source.status());
  const riskiest = shortlist.result().map(({ span }) => span);
  const tables = { statistics: statistics.result(), evaluation: evaluation.result(), riskiest };
  return { ...gathered, contents: { name, settings, methods, gaps, ...tables, outlines, articles } };
}

/**
 * Returns a function that numbers repeated names. Two files of records may each have a document "1", and each
 * document needs its own link.
 */
function distinctNames(): (name: string) => string {
  const repeats = new Map<string, number>();
  return function distinct(name): string {
    const count = (repeats.get(name) ?? 0) + 1;
    repeats.set(name, count);
    return count === 1 ? name : distinct(`${name} (${count})`);
  };
}
