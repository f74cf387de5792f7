/** Reproduces the paper's Table 4: how frequent the bigrams of FT decisions are in corpora of training summaries. */
import { SumscopeError } from "../../base/errors.js";
import { loadTokenizer } from "../../checkpoints/checkpoint.js";
import { referenceTo } from "../../checkpoints/hub.js";
import { validateOptions } from "../../options/validate.js";
import { model } from "../../options/values.js";
import { MARK_FLOOD, MAX_DOCUMENT_CHARACTERS } from "../../record/document.js";
import type { Decision, Settings } from "../../record/record.js";
import { clean } from "../../text/source.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { paced, type Records } from "../records.js";
import { batchesOf, type Corpus, STUDY_RULES, type StudyOptions } from "./texts.js";

export interface BigramOptions extends StudyOptions {
  /** The tokenizer's hub name or folder. The default is the tokenizer that the records name. */
  tokenizer?: string;
}

export interface BigramCount {
  /** The number of times that the token follows the previous token in the corpus. */
  count: number;
  /** The number of times that the previous token occurs in the corpus. */
  of: number;
  /** `count / of`, or 0 if the previous token never occurs. */
  frequency: number;
}

export interface Bigram {
  /** The previous token, or null at the start of a summary. */
  previous: Pick<Decision, "id" | "text"> | null;
  token: Pick<Decision, "id" | "text">;
  /** The number of FT decisions that have this bigram. */
  decisions: number;
  /** The bigram's counts in each corpus. */
  counts: BigramCount[];
}

export interface Bigrams {
  /** The number of FT decisions. */
  decisions: number;
  /**
   * The result for each corpus. `mean` is the mean frequency over the FT decisions, or null if there are no FT
   * decisions.
   */
  corpora: { name: string; summaries: number; mean: number | null }[];
  /** The bigrams, sorted by their number of decisions, highest first. */
  bigrams: Bigram[];
}

/** The placeholder id of the token before a summary's first token. */
const START = -1;

const keyOf = (previous: number, token: number): number => previous * 2 ** 24 + token;
const keyOfBigram = ({ previous, token }: Bigram): number => keyOf(previous?.id ?? START, token.id);

export async function countBigrams(
  records: Records,
  corpora: readonly Corpus[],
  options: BigramOptions = {},
): Promise<Bigrams> {
  validateOptions("countBigrams", options, { ...STUDY_RULES, tokenizer: model.given });
  const { bigrams, settings } = await bigramsOfFt(records, options.signal);
  const tokenizer = await tokenizerFor(settings, bigrams, options.tokenizer);
  const decisions = bigrams.reduce((sum, bigram) => sum + bigram.decisions, 0);
  const results: Bigrams["corpora"] = [];
  for (const corpus of corpora) {
    // Only the wanted pairs are counted, so memory does not grow with the corpus.
    const bigramCounts = new Map(bigrams.map((bigram) => [keyOfBigram(bigram), 0]));
    const unigramCounts = new Map<number, number>();
    for await (const batch of batchesOf(corpus, options)) {
      const invalid = batch.find(
        ({ text }) => text.length > MAX_DOCUMENT_CHARACTERS || MARK_FLOOD.test(text),
      );
      if (invalid) {
        const limits = "it has over a million characters, or 1,000 combining marks in a row";
        throw new SumscopeError("INVALID_INPUT", `${invalid.id} of ${corpus.name} is no summary: ${limits}.`);
      }
      const texts = batch.map(({ text }) => (settings.verbatim ? text : clean(text)));
      for (const ids of await Promise.all(texts.map((text) => tokenizer.encode(text)))) {
        [START, ...ids].forEach((id, i) => {
          unigramCounts.set(id, (unigramCounts.get(id) ?? 0) + 1);
          const key = keyOf(id, ids[i]);
          if (bigramCounts.has(key)) bigramCounts.set(key, bigramCounts.get(key)! + 1);
        });
      }
    }
    let total = 0;
    for (const bigram of bigrams) {
      const [count, of] = [
        bigramCounts.get(keyOfBigram(bigram))!,
        unigramCounts.get(bigram.previous?.id ?? START) ?? 0,
      ];
      const frequency = of > 0 ? count / of : 0;
      bigram.counts.push({ count, of, frequency });
      total += bigram.decisions * frequency;
    }
    results.push({
      name: corpus.name,
      summaries: unigramCounts.get(START)!,
      mean: decisions > 0 ? total / decisions : null,
    });
  }
  return { decisions, corpora: results, bigrams };
}

async function bigramsOfFt(
  records: Records,
  signal?: AbortSignal,
): Promise<{ bigrams: Bigram[]; settings: Settings }> {
  const found = new Map<number, Bigram>();
  let settings: Settings | undefined;
  for await (const { decisions, settings: recordSettings } of paced(records, signal)) {
    settings ??= recordSettings;
    decisions.forEach(({ id, text, mode }, i) => {
      if (mode !== "FT") return;
      const previous = i > 0 ? { id: decisions[i - 1].id, text: decisions[i - 1].text } : null;
      const key = keyOf(previous?.id ?? START, id);
      if (!found.has(key)) found.set(key, { previous, token: { id, text }, decisions: 0, counts: [] });
      found.get(key)!.decisions++;
    });
  }
  if (!settings) throw new SumscopeError("INVALID_INPUT", "There are no records to take bigrams from.");
  const bigrams = [...found.values()].sort(
    (a, b) => b.decisions - a.decisions || keyOfBigram(a) - keyOfBigram(b),
  );
  return { bigrams, settings };
}

async function tokenizerFor(settings: Settings, bigrams: Bigram[], given?: string): Promise<Tokenizer> {
  const identity = settings.tokenizer ?? settings.model;
  const name = given || identity.name;
  const tokenizer = await loadTokenizer(given || referenceTo(identity)).catch((cause: SumscopeError) => {
    if (given) throw cause;
    const message = `${cause.message}\nIf the records' model has moved, name it with --tokenizer.`;
    throw new SumscopeError(cause.code, message, { cause });
  });
  // Only ASCII words are compared, because a token that holds part of a character has the whole character as its text.
  const mismatch = bigrams.find(
    ({ token }) =>
      /^ ?\w+$/.test(token.text) &&
      tokenizer.textOf(token.id).trim() !== token.text.trim() &&
      !tokenizer.textOf(token.id).includes("<unk>"),
  );
  if (mismatch) {
    const { id, text } = mismatch.token;
    const message = `${name} is not the records' tokenizer: its token ${id} is not "${text}". Name the records' tokenizer with --tokenizer.`;
    throw new SumscopeError("INVALID_MODEL", message);
  }
  return tokenizer;
}
