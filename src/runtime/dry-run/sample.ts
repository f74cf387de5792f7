import { aborted } from "../../base/errors.js";
import { seededUniforms } from "../../base/random.js";
import type { Input } from "../../analysis/intake.js";
import type { Observers } from "../../analysis/options.js";

export interface SampledDocument {
  document: Input;
  /** Its place among all, which names it if it has no id. */
  id: string;
}

/** Reads all the documents, and keeps those with the lowest lots. So any start of the sample is a sample too. */
export async function drawSample(
  documents: Iterable<Input> | AsyncIterable<Input>,
  size: number,
  { signal, onProgress }: Observers,
): Promise<{ total: number; sample: SampledDocument[] }> {
  const sample: (SampledDocument & { lot: number })[] = [];
  let total = 0;
  for await (const document of documents) {
    if (signal?.aborted) throw aborted(signal);
    const [lot] = seededUniforms(1, "dry run", total);
    const place = sample.findLastIndex((drawn) => drawn.lot < lot) + 1;
    sample.splice(place, 0, { document, id: String(total++), lot });
    sample.splice(size);
    onProgress?.({ stage: "reading the documents", done: total, total: 0 });
  }
  return { total, sample };
}
