/** Where a model may have learnt its PT and FT decisions: the phrases that end in them, sought in corpora. */
import { validateOptions } from "../../options/validate.js";
import type { SummaryRecord } from "../../record/record.js";
import type { Span } from "../../text/span.js";
import { forEachWord, N } from "./ngrams.js";
import { type PhraseNode, PhraseIndex } from "./phrases.js";
import { paced, type Records } from "../records.js";
import { batchesOf, type Corpus, type NamedText, STUDY_RULES, type StudyOptions } from "./texts.js";

/** A phrase as one document has it, between some of the text around it. */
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
  /** The summary's 2 to 7 words that end in that one, as far as it has so many, and how many documents hold them. */
  phrases: { words: number; text: string; documents: number }[];
  /** The words of the longest phrase that occurs, or 0. */
  longest: number;
  /** That phrase in the first three documents that hold it. */
  places: TracePlace[];
}

export interface Trace {
  /** PT and FT decisions. */
  decisions: number;
  /** Of those, the ones that end no phrase: punctuation, and a summary's first word. */
  untraceable: number;
  /** Each has the other decisions, in the records' order. */
  corpora: { name: string; documents: number; characters: number; traces: TracedDecision[] }[];
}

const PLACES = 3;
/** The characters shown on each side of a place. */
const CONTEXT = 60;

interface Sought extends Pick<TracedDecision, "id" | "decision" | "mode" | "word"> {
  /** From two words up. */
  phrases: { text: string; phrase: PhraseNode }[];
}

interface PhraseMatches {
  documents: number;
  /** The number of the last that was counted. */
  latest: number;
  places: TracePlace[];
}

export async function trace(
  records: Records,
  corpora: readonly Corpus[],
  options: StudyOptions = {},
): Promise<Trace> {
  validateOptions("trace", options, STUDY_RULES);
  const index = new PhraseIndex();
  const sought: Sought[] = [];
  let decisions = 0;
  for await (const record of paced(records, options.signal)) {
    decisions += record.decisions.filter(({ mode }) => mode === "PT" || mode === "FT").length;
    sought.push(...soughtIn(record, index));
  }
  const results: Trace["corpora"] = [];
  for (const corpus of corpora) {
    const findings = new Map<PhraseNode, PhraseMatches>();
    let [documents, characters] = [0, 0];
    for await (const batch of batchesOf(corpus, options)) {
      for (const document of batch) {
        const number = ++documents;
        characters += document.text.length;
        index.search(document.text, (phrase, start, end) => {
          let finding = findings.get(phrase);
          if (!finding) findings.set(phrase, (finding = { documents: 0, latest: 0, places: [] }));
          if (finding.latest === number) return;
          finding.latest = number;
          if (++finding.documents <= PLACES) finding.places.push(placeIn(document, { start, end }));
        });
      }
    }
    results.push({
      name: corpus.name,
      documents,
      characters,
      traces: sought.map((one) => traced(one, findings)),
    });
  }
  return { decisions, untraceable: decisions - sought.length, corpora: results };
}

function soughtIn({ id, summary: { text }, decisions }: SummaryRecord, index: PhraseIndex): Sought[] {
  const words: Span[] = [];
  forEachWord(text, (_, start, end) => words.push({ start, end }));
  return decisions.flatMap(({ mode, start, end }, decision) => {
    if (mode !== "PT" && mode !== "FT") return [];
    // A token that is only a space, or only the first bytes of a character, belongs to the word that follows.
    const reach = /^ ?$/.test(text.slice(start, end)) ? end + 1 : end;
    const from = reach > end ? end : start;
    const last = words.findLastIndex((word) => word.start < reach && from < word.end);
    if (last < 1) return [];
    // In NFC, as the corpus is read.
    const ending = (count: number): string =>
      text.slice(words[last + 1 - count].start, words[last].end).normalize();
    const found = index.add(ending(Math.min(N, last + 1)));
    const phrases = found.slice(1).map((phrase, i) => ({ text: ending(i + 2), phrase }));
    return { id, decision, mode, word: ending(1), phrases };
  });
}

function placeIn({ id, text }: NamedText, { start, end }: Span): TracePlace {
  // A word that the cut runs through is left out. Where there are no spaces, only half a character is.
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  const after = text.slice(end, end + CONTEXT);
  // Copied, since a slice of a string keeps all of it alive.
  return structuredClone({
    document: id,
    before: start > CONTEXT ? before.replace(/^\S*\s+|^[\udc00-\udfff]/, "") : before,
    text: text.slice(start, end),
    after: end + CONTEXT < text.length ? after.replace(/\s+\S*$|[\ud800-\udbff]$/, "") : after,
  });
}

function traced({ phrases, ...decision }: Sought, findings: Map<PhraseNode, PhraseMatches>): TracedDecision {
  const found = phrases.map(({ phrase }) => findings.get(phrase));
  const longest = found.findLastIndex(Boolean);
  return {
    ...decision,
    phrases: phrases.map(({ text }, i) => ({ words: i + 2, text, documents: found[i]?.documents ?? 0 })),
    longest: longest < 0 ? 0 : longest + 2,
    places: found[longest]?.places ?? [],
  };
}
