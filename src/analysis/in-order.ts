import { Stream } from "../engine/meter.js";
import { aborted } from "../errors.js";

export interface Pacing {
  /** How many items to work on at a time. */
  width: number;
  /**
   * Lets a finished item pass a slow one: when it has waited so long, and as long as its own work took, or when so
   * many are waiting. Without this, the order is strict, and an item counts toward `width` until it has been given.
   */
  overtaking?: { milliseconds: number; backlog: number };
  signal?: AbortSignal;
}

interface Slot<Result> {
  finished?: { patientUntil: number; take(): Result };
}

/**
 * Maps several items at a time, and gives the results in the items' order. Each group has all that became ready while
 * the consumer was busy, and comes even if the next item is slow to. Work is cancelled when the consumer stops.
 */
export async function* mapInOrder<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  { width, overtaking, signal }: Pacing,
  map: (item: Item, index: number, signal: AbortSignal, stream: Stream) => Promise<Result>,
): AsyncGenerator<Result[]> {
  const { milliseconds = Infinity, backlog = 0 } = overtaking ?? {};
  const stop = new AbortController();
  const stream = new Stream();
  const [room, news] = [new Bell(), new Bell()];
  let slots: Slot<Result>[] = [];
  let working = 0;

  function begin(work: Promise<Result>): void {
    const slot: Slot<Result> = {};
    const begun = performance.now();
    function finish(take: () => Result): void {
      const now = performance.now();
      slot.finished = { patientUntil: now + Math.max(milliseconds, now - begun), take };
      working--;
      room.ring();
      news.ring();
    }
    slots.push(slot);
    working++;
    work.then(
      (result) => finish(() => result),
      (error: unknown) =>
        finish(() => {
          throw error;
        }),
    );
  }

  async function feed(): Promise<void> {
    let index = 0;
    for await (const item of items) {
      if (stop.signal.aborted) return;
      begin(map(item, index++, stop.signal, stream));
      while (!stop.signal.aborted && (working >= width || slots.length >= width + backlog)) await room.wait();
      if (stop.signal.aborted) return;
    }
  }

  /** Those that nothing unfinished precedes, and those that have waited long enough. */
  function ready(): Slot<Result>[] {
    const unfinished = slots.findIndex(({ finished }) => !finished);
    const crowded = overtaking && slots.length >= width + backlog;
    const now = performance.now();
    return slots.filter(
      ({ finished }, i) =>
        finished && (unfinished < 0 || i < unfinished || crowded || finished.patientUntil <= now),
    );
  }

  function cancel(): void {
    stop.abort(signal?.reason);
    room.ring();
    news.ring();
  }

  signal?.addEventListener("abort", cancel);
  const ticks = overtaking && setInterval(() => news.ring(), milliseconds / 4).unref();
  try {
    if (signal?.aborted) throw aborted(signal);
    // Not awaited: the items may be waiting for input that never comes. Their failure is thrown in its turn.
    const feeding = feed();
    void feeding
      .catch(() => begin(feeding as Promise<never>))
      .finally(() => {
        stream.open = false;
        news.ring();
      });
    while (stream.open || slots.length > 0) {
      if (signal?.aborted) throw aborted(signal);
      const group = new Set(ready());
      if (group.size === 0) await news.wait();
      else yield* resultsOf(group);
      slots = slots.filter((slot) => !group.has(slot));
      room.ring();
    }
  } finally {
    clearInterval(ticks);
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

/** The results before a failure are given, and then it is thrown. */
function* resultsOf<Result>(group: Set<Slot<Result>>): Generator<Result[]> {
  const results: Result[] = [];
  try {
    for (const { finished } of group) results.push(finished!.take());
  } finally {
    if (results.length > 0) yield results;
  }
}

/** Wakes the one who waits for a change, if one does. */
class Bell {
  ring = (): void => {};

  wait(): Promise<void> {
    return new Promise((resolve) => (this.ring = resolve));
  }
}

export function isIterable(value: unknown): boolean {
  return Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
}
