/** Reads a run once, and keeps what its report needs. */

import { SumscopeError } from "../../errors.js";
import { EvaluationTally } from "../../evaluation/tables.js";
import type { SummaryRecord } from "../../record.js";
import type { NamedRun } from "../../store/groups.js";
import { describeGaps } from "../../store/records.js";
import { fingerprintOf } from "../../studies/fingerprint.js";
import { paced } from "../../studies/records.js";
import { StatisticsTally } from "../../studies/statistics.js";
import { review } from "../../support/review.js";
import { Shortlist } from "../../support/shortlist.js";
import { tagsOf } from "../../text/tags.js";
import type { RunContents } from "./contents.js";
import { evidenceOf } from "./evidence.js";
import { packEvidence } from "./file.js";
import { type Outline, outlineOf } from "./outline.js";

export interface Gathered {
  contents: RunContents;
  /** Packed, in the order of `contents.articles`. */
  evidence: string[];
  /** For each document, one of its article and one of its article and summary. */
  fingerprints: { article: string; summary: string }[];
  /** The ids of the embedded documents, as their records have them. */
  embedded: Set<string>;
}

/** Which articles to embed: those with these ids, or else the first ones up to this many bytes. */
export interface Allowance {
  ids?: ReadonlySet<string>;
  bytes: number;
}

const RISKIEST_SHOWN = 12;

export async function gather(
  source: NamedRun,
  allowance: Allowance,
  signal?: AbortSignal,
): Promise<Gathered> {
  const [statistics, evaluation] = [new StatisticsTally(), new EvaluationTally()];
  const shortlist = new Shortlist(RISKIEST_SHOWN);
  const outlines: Outline[] = [];
  const articles: number[] = [];
  const gathered = {
    evidence: [] as string[],
    fingerprints: [] as Gathered["fingerprints"],
    embedded: new Set<string>(),
  };
  const distinct = distinctNames();
  let room = allowance.bytes;

  for await (const record of paced(source.records(), signal)) {
    const named = { ...record, id: distinct(record.id) };
    const tags = tagsOf(record);
    statistics.add(named, tags);
    evaluation.add(record);
    const spans = review(named);
    shortlist.add(named, spans);
    gathered.fingerprints.push(fingerprintsOf(record));
    const index = outlines.push(outlineOf(named, tags)) - 1;

    const { ids } = allowance;
    if (ids ? !ids.has(record.id) && !ids.has(named.id) : room <= 0) continue;
    const packed = await packEvidence(evidenceOf(record, spans));
    room -= packed.length;
    if (!ids && room < 0) continue;
    articles.push(index);
    gathered.evidence.push(packed);
    gathered.embedded.add(record.id).add(named.id);
  }
  if (outlines.length === 0) throw new SumscopeError("INVALID_INPUT", `${source.name} holds no records yet.`);
  for await (const { costs } of source.costs()) evaluation.addCosts(costs);

  const { name, settings } = source;
  const gaps = describeGaps(await source.status());
  const riskiest = shortlist.result().map(({ span }) => span);
  const tables = { statistics: statistics.result(), evaluation: evaluation.result(), riskiest };
  return { ...gathered, contents: { name, settings, gaps, ...tables, outlines, articles } };
}

/** Pairs each document of one run with the one in the other that has the same article or summary, whatever its id. */
export function pairsOf([first, second]: Gathered[], by: "article" | "summary"): [number, number][] {
  if (!second) return [];
  const [ours, theirs] = [first, second].map(({ fingerprints }) =>
    fingerprints.map((both) => both[by]).map(distinctNames()),
  );
  const places = new Map(theirs.map((fingerprint, index) => [fingerprint, index]));
  return ours.flatMap((fingerprint, index) => {
    const twin = places.get(fingerprint);
    return twin === undefined ? [] : [[index, twin]];
  });
}

function fingerprintsOf({ source, decisions }: SummaryRecord): Gathered["fingerprints"][number] {
  const article = fingerprintOf(source.text);
  return { article, summary: fingerprintOf(`${article}:${decisions.map(({ id }) => id).join()}`) };
}

/** Numbers the repeats of a name. Two files of records may each have a document "1", and each needs a link. */
function distinctNames(): (name: string) => string {
  const repeats = new Map<string, number>();
  return function distinct(name): string {
    const count = (repeats.get(name) ?? 0) + 1;
    repeats.set(name, count);
    return count === 1 ? name : distinct(`${name} (${count})`);
  };
}
