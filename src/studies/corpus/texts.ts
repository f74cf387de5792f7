import type { OptionRules } from "../../options/validate.js";
import { abortSignal, callback } from "../../options/values.js";
import { setImmediate } from "node:timers/promises";
import { MARK_FLOOD } from "../../record/document.js";
import { aborted, SumscopeError } from "../../base/errors.js";

export interface NamedText {
  id: string;
  text: string;
}

type Item = string | { id?: string; text: string };

/** Read once, lazily. A text with no id is named by its place, from 1. */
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

/** A corpus in NFC, in batches small enough that the event loop gets its turns. */
export async function* batchesOf(
  { name, texts }: Corpus,
  { signal, onProgress }: StudyOptions,
): AsyncGenerator<NamedText[]> {
  const read = { corpus: name, texts: 0, characters: 0 };
  let [batch, full] = [[] as NamedText[], BATCH_CHARACTERS];
  for await (const item of texts) {
    if (signal?.aborted) throw aborted(signal);
    read.texts++;
    const { id = String(read.texts), text } = typeof item === "string" ? { text: item } : { ...item };
    if (typeof text !== "string")
      throw new SumscopeError("INVALID_INPUT", `Item ${id} of ${name} has no text.`);
    batch.push({ id, text: MARK_FLOOD.test(text) ? text : text.normalize() });
    read.characters += text.length;
    if (read.characters < full) continue;
    yield batch;
    [batch, full] = [[], read.characters + BATCH_CHARACTERS];
    onProgress?.({ ...read });
    await setImmediate();
  }
  // Zero matches in a corpus that was never read would pass for a finding.
  if (read.characters === 0) throw new SumscopeError("INVALID_INPUT", `There is no text in ${name}.`);
  yield batch;
  onProgress?.({ ...read });
}
