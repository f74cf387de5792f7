/**
 * Searches a training corpus for summaries, as in the paper's Section 4. The summaries are indexed, and the corpus is
 * streamed.
 */
import { validateOptions } from "../../options/validate.js";
import type { Span } from "../../text/span.js";
import { rate, type Rate } from "../modes.js";
import { GramIndex } from "./ngrams.js";
import {
  batchesOf,
  type Corpus,
  type NamedText,
  STUDY_RULES,
  type StudyOptions,
  type Texts,
} from "./texts.js";

export interface OverlapMatch {
  /** The summary's id. */
  id: string;
  summary: string;
  /** The number of distinct 7-grams in the summary. */
  grams: number;
  /** The number of corpus documents that share more than three distinct 7-grams with the summary. */
  documents: number;
  /** The id of the document that shares the most 7-grams. The earliest document wins a tie. */
  document: string;
  shared: number;
  /** The passage of that document with the most shared 7-grams. */
  passage: string;
}

export interface CorpusOverlap {
  name: string;
  documents: number;
  characters: number;
  found: Rate;
  /** The summaries that were found, with the most shared 7-grams first. */
  matches: OverlapMatch[];
}

export interface Overlap {
  summaries: number;
  /** The number of summaries that have too few 7-grams ever to match. */
  tooShort: number;
  corpora: CorpusOverlap[];
}

/** The paper requires "more than three" shared 7-grams. */
const MIN_SHARED_GRAMS = 4;
/** Shared 7-grams that lie further apart than this many characters belong to different passages. */
const PASSAGE_GAP = 200;

interface IndexedSummary extends NamedText {
  grams: number;
}

/** Finds the summaries with which one document of a corpus shares more than three distinct word 7-grams. */
export async function findOverlap(
  summaries: Texts,
  corpora: readonly Corpus[],
  options: StudyOptions = {},
): Promise<Overlap> {
  validateOptions("findOverlap", options, STUDY_RULES);
  const index = new GramIndex();
  const indexed: IndexedSummary[] = [];
  for await (const batch of batchesOf({ name: "the summaries", texts: summaries }, options)) {
    for (const { id, text } of batch) indexed.push({ id, text, grams: index.add(text) });
  }
  const results = [];
  for (const corpus of corpora) results.push(await search(corpus, index, indexed, options));
  const tooShort = indexed.filter(({ grams }) => grams < MIN_SHARED_GRAMS).length;
  return { summaries: indexed.length, tooShort, corpora: results };
}

async function search(
  corpus: Corpus,
  index: GramIndex,
  summaries: IndexedSummary[],
  options: StudyOptions,
): Promise<CorpusOverlap> {
  const best = new Map<number, OverlapMatch>();
  let [documents, characters] = [0, 0];
  for await (const batch of batchesOf(corpus, options)) {
    for (const document of batch) {
      documents++;
      characters += document.text.length;
      for (const [owner, spans] of sharedGrams(index, document.text)) {
        if (spans.size < MIN_SHARED_GRAMS) continue;
        const { id, text: summary, grams } = summaries[owner];
        const match = best.get(owner) ?? {
          id,
          summary,
          grams,
          documents: 0,
          document: "",
          shared: 0,
          passage: "",
        };
        best.set(owner, match);
        match.documents++;
        if (spans.size <= match.shared) continue;
        const passage = densestPassage(document.text, [...spans.values()]);
        // The strings are copied because a slice keeps the whole original string in memory.
        Object.assign(match, structuredClone({ document: document.id, shared: spans.size, passage }));
      }
    }
  }
  const matches = [...best].sort(([i, a], [j, b]) => b.shared - a.shared || i - j).map(([, match]) => match);
  return { name: corpus.name, documents, characters, found: rate(matches.length, summaries.length), matches };
}

/**
 * Maps each summary's index to the 7-grams that it shares with the text, and each 7-gram to its first span in the text.
 */
function sharedGrams(index: GramIndex, text: string): Map<number, Map<number, Span>> {
  const shared = new Map<number, Map<number, Span>>();
  index.search(text, ({ owner, gram }, start, end) => {
    const spans = shared.get(owner) ?? new Map<number, Span>();
    if (!spans.has(gram)) shared.set(owner, spans.set(gram, { start, end }));
  });
  return shared;
}

function densestPassage(text: string, spans: Span[]): string {
  let [first, bestFirst, bestLast] = [0, 0, 0];
  spans.forEach(({ start }, last) => {
    if (last > 0 && start - spans[last - 1].end > PASSAGE_GAP) first = last;
    if (last - first > bestLast - bestFirst) [bestFirst, bestLast] = [first, last];
  });
  return text.slice(spans[bestFirst].start, spans[bestLast].end);
}
