import { setImmediate } from "node:timers/promises";
import { aborted } from "../base/errors.js";
import type { SummaryRecord } from "../record/record.js";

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

/** Yields a record of each run in turn, with the run's index, until all the runs have ended. */
export async function* inTurns(
  runs: Records[],
  signal?: AbortSignal,
): AsyncGenerator<[run: number, record: SummaryRecord]> {
  const open = new Map(runs.map((records, run) => [run, paced(records, signal)]));
  try {
    while (open.size > 0) {
      for (const [run, records] of open) {
        const next = await records.next();
        if (next.done) open.delete(run);
        else yield [run, next.value];
      }
    }
  } finally {
    for (const records of open.values()) await records.return(undefined);
  }
}

/** The first item, and then all of them, from one reading. */
export async function peek<T extends object>(
  rest: AsyncGenerator<T>,
): Promise<{ first?: T; all: AsyncIterable<T> }> {
  const head = await rest.next();
  const first = head.done ? undefined : head.value;
  async function* all(): AsyncGenerator<T> {
    if (first) yield first;
    yield* rest;
  }
  return { first, all: all() };
}
