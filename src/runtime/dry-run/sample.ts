import type { Observers } from "../../analysis/options.js";
import type { Input } from "../../analysis/prepare.js";
import { aborted } from "../../base/errors.js";
import { seededUniforms } from "../../base/random.js";

export interface SampledDocument {
  document: Input;
  /** The document's position in the data set, which is its id if it has none. */
  id: string;
}

/** Reads all the documents, and keeps those that draw the lowest random numbers. So any prefix of the sample is a sample too. */
export async function drawSample(
  documents: Iterable<Input> | AsyncIterable<Input>,
  size: number,
  { signal, onProgress }: Observers,
): Promise<{ total: number; sample: SampledDocument[] }> {
  const sample: (SampledDocument & { draw: number })[] = [];
  let total = 0;
  for await (const document of documents) {
    if (signal?.aborted) throw aborted(signal);
    const [draw] = seededUniforms(1, "dry run", total);
    const place = sample.findLastIndex((drawn) => drawn.draw < draw) + 1;
    sample.splice(place, 0, { document, id: String(total++), draw });
    sample.splice(size);
    onProgress?.({ stage: "reading the documents", done: total, total: 0 });
  }
  return { total, sample };
}
