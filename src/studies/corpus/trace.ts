/** Searches corpora for the phrases that end in PT and FT decisions, to show where the model may have learnt them. */
import { validateOptions } from "../../options/validate.js";
import type { SummaryRecord } from "../../record/record.js";
import type { Span } from "../../text/span.js";
import { paced, type Records } from "../records.js";
import { forEachWord, N } from "./ngrams.js";
import { type PhraseNode, PhraseIndex } from "./phrases.js";
import { batchesOf, type Corpus, type NamedText, STUDY_RULES, type StudyOptions } from "./texts.js";

/** An occurrence of a phrase in one document, with some text before and after it. */
export interface TracePlace {
  document: string;
  before: string;
  text: string;
  after: string;
}

export interface TracedDecision {
  /** The record's id, and the decision's index in it. */
  id: string;
  decision: number;
  mode: "PT" | "FT";
  /** The word that the decision is a part of. */
  word: string;
  /**
   * The summary's phrases of 2 to 7 words that end in `word`, each with the number of documents that contain it. A word
   * near the start of the summary has fewer phrases.
   */
  phrases: { words: number; text: string; documents: number }[];
  /** The number of words in the longest phrase that occurs in the corpus, or 0 if no phrase occurs. */
  longest: number;
  /** The occurrences of the longest phrase in the first three documents that contain it. */
  places: TracePlace[];
}

export interface Trace {
  /** The number of PT and FT decisions. */
  decisions: number;
  /**
   * The number of PT and FT decisions that end no phrase, because they are punctuation or in a summary's first word.
   */
  untraceable: number;
  /** The result for each corpus. `traces` lists the traceable decisions, in the records' order. */
  corpora: { name: string; documents: number; characters: number; traces: TracedDecision[] }[];
}

const MAX_PLACES = 3;
/** The number of characters shown on each side of an occurrence. */
const CONTEXT_CHARACTERS = 60;

interface DecisionQuery extends Pick<TracedDecision, "id" | "decision" | "mode" | "word"> {
  /** The phrases that end in the decision's word, shortest first, starting at two words. */
  phrases: { text: string; phrase: PhraseNode }[];
}

interface PhraseMatches {
  documents: number;
  /** The number of the last document that was counted, so that no document is counted twice. */
  lastDocument: number;
  places: TracePlace[];
}

export async function trace(
  records: Records,
  corpora: readonly Corpus[],
  options: StudyOptions = {},
): Promise<Trace> {
  validateOptions("trace", options, STUDY_RULES);
  const index = new PhraseIndex();
  const queries: DecisionQuery[] = [];
  let decisions = 0;
  for await (const record of paced(records, options.signal)) {
    decisions += record.decisions.filter(({ mode }) => mode === "PT" || mode === "FT").length;
    queries.push(...queriesOf(record, index));
  }
  const results: Trace["corpora"] = [];
  for (const corpus of corpora) {
    const matchesByPhrase = new Map<PhraseNode, PhraseMatches>();
    let [documents, characters] = [0, 0];
    for await (const batch of batchesOf(corpus, options)) {
      for (const document of batch) {
        const number = ++documents;
        characters += document.text.length;
        index.search(document.text, (phrase, start, end) => {
          let matches = matchesByPhrase.get(phrase);
          if (!matches)
            matchesByPhrase.set(phrase, (matches = { documents: 0, lastDocument: 0, places: [] }));
          if (matches.lastDocument === number) return;
          matches.lastDocument = number;
          if (++matches.documents <= MAX_PLACES) matches.places.push(placeIn(document, { start, end }));
        });
      }
    }
    results.push({
      name: corpus.name,
      documents,
      characters,
      traces: queries.map((query) => traceOf(query, matchesByPhrase)),
    });
  }
  return { decisions, untraceable: decisions - queries.length, corpora: results };
}

function queriesOf({ id, summary: { text }, decisions }: SummaryRecord, index: PhraseIndex): DecisionQuery[] {
  const words: Span[] = [];
  forEachWord(text, (_, start, end) => words.push({ start, end }));
  return decisions.flatMap(({ mode, start, end }, decision) => {
    if (mode !== "PT" && mode !== "FT") return [];
    // A token that is only a space, or only the first bytes of a character, belongs to the word that follows.
    const reach = /^ ?$/.test(text.slice(start, end)) ? end + 1 : end;
    const from = reach > end ? end : start;
    const last = words.findLastIndex((word) => word.start < reach && from < word.end);
    if (last < 1) return [];
    // The phrase is normalized to NFC because the corpus is read in NFC.
    const ending = (count: number): string =>
      text.slice(words[last + 1 - count].start, words[last].end).normalize();
    const found = index.add(ending(Math.min(N, last + 1)));
    const phrases = found.slice(1).map((phrase, i) => ({ text: ending(i + 2), phrase }));
    return { id, decision, mode, word: ending(1), phrases };
  });
}

function placeIn({ id, text }: NamedText, { start, end }: Span): TracePlace {
  // A word that the context window cuts in two is dropped. In text with no spaces, only half a surrogate pair is
  // dropped.
  const before = text.slice(Math.max(0, start - CONTEXT_CHARACTERS), start);
  const after = text.slice(end, end + CONTEXT_CHARACTERS);
  // The strings are copied because a slice keeps the whole original string in memory.
  return structuredClone({
    document: id,
    before: start > CONTEXT_CHARACTERS ? before.replace(/^\S*\s+|^[\udc00-\udfff]/, "") : before,
    text: text.slice(start, end),
    after: end + CONTEXT_CHARACTERS < text.length ? after.replace(/\s+\S*$|[\ud800-\udbff]$/, "") : after,
  });
}

function traceOf(
  { phrases, ...decision }: DecisionQuery,
  matchesByPhrase: Map<PhraseNode, PhraseMatches>,
): TracedDecision {
  const found = phrases.map(({ phrase }) => matchesByPhrase.get(phrase));
  const longest = found.findLastIndex(Boolean);
  return {
    ...decision,
    phrases: phrases.map(({ text }, i) => ({ words: i + 2, text, documents: found[i]?.documents ?? 0 })),
    longest: longest < 0 ? 0 : longest + 2,
    places: found[longest]?.places ?? [],
  };
}
