/** The input types of the corpus studies, and the reading of a corpus in batches. */
import { setImmediate } from "node:timers/promises";
import { aborted, SumscopeError } from "../../base/errors.js";
import type { OptionRules } from "../../options/validate.js";
import { abortSignal, callback } from "../../options/values.js";
import { MARK_FLOOD } from "../../record/document.js";

export interface NamedText {
  id: string;
  text: string;
}

type Item = string | { id?: string; text: string };

/** Texts that are read once, lazily. A text with no id is named by its position, counted from 1. */
export type Texts = Iterable<Item> | AsyncIterable<Item>;

export interface Corpus {
  name: string;
  texts: Texts;
}

export interface StudyOptions {
  signal?: AbortSignal;
  /** Called after each batch, with how much of the corpus has been read. */
  onProgress?: (progress: { corpus: string; texts: number; characters: number }) => void;
}

export const STUDY_RULES: OptionRules<StudyOptions> = { signal: abortSignal, onProgress: callback };

const BATCH_CHARACTERS = 100_000;

/** Yields a corpus's texts in NFC, in batches that are small enough not to block the event loop. */
export async function* batchesOf(
  { name, texts }: Corpus,
  { signal, onProgress }: StudyOptions,
): AsyncGenerator<NamedText[]> {
  const read = { corpus: name, texts: 0, characters: 0 };
  let [batch, batchEnd] = [[] as NamedText[], BATCH_CHARACTERS];
  for await (const item of texts) {
    if (signal?.aborted) throw aborted(signal);
    read.texts++;
    const { id = String(read.texts), text } = typeof item === "string" ? { text: item } : { ...item };
    if (typeof text !== "string")
      throw new SumscopeError("INVALID_INPUT", `Item ${id} of ${name} has no text.`);
    batch.push({ id, text: MARK_FLOOD.test(text) ? text : text.normalize() });
    read.characters += text.length;
    if (read.characters < batchEnd) continue;
    yield batch;
    [batch, batchEnd] = [[], read.characters + BATCH_CHARACTERS];
    onProgress?.({ ...read });
    await setImmediate();
  }
  // An empty corpus is an error, because its zero matches would look like a real result.
  if (read.characters === 0) throw new SumscopeError("INVALID_INPUT", `There is no text in ${name}.`);
  yield batch;
  onProgress?.({ ...read });
}
