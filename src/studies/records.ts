import { setImmediate } from "node:timers/promises";
import { aborted } from "../errors.js";
import type { SummaryRecord } from "../record.js";

/** Read once, lazily. */
export type Records = Iterable<SummaryRecord> | AsyncIterable<SummaryRecord>;

/** Gives the event loop a turn between records, which a list in memory would not. */
export async function* paced(records: Records, signal?: AbortSignal): AsyncGenerator<SummaryRecord> {
  for await (const record of records) {
    if (signal?.aborted) throw aborted(signal);
    yield record;
    await setImmediate();
  }
}
