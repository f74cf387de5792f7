import { aborted } from "../errors.js";

/**
 * Maps up to `width` items at a time, and gives the results in the items' order, each as soon as it is ready
 * even if the next item is slow to come. Work in flight is cancelled when the consumer stops.
 */
export async function* mapInOrder<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  width: number,
  map: (item: Item, index: number, signal: AbortSignal) => Promise<Result>,
  signal?: AbortSignal,
): AsyncGenerator<Result> {
  const stop = new AbortController();
  let interrupt: ((error: Error) => void) | undefined;
  const cancel = (): void => {
    stop.abort(signal?.reason);
    interrupt?.(aborted(stop.signal));
  };
  signal?.addEventListener("abort", cancel);

  // A generator queues its `next` calls, so the items are still read one by one.
  const source = (async function* () {
    yield* items;
  })();
  let index = 0;
  function start(): Promise<IteratorResult<Result, undefined>> {
    const slot = source
      .next()
      .then(async (next) =>
        next.done
          ? { done: true as const, value: undefined }
          : { value: await map(next.value, index++, stop.signal) },
      );
    slot.catch(() => {}); // thrown in its turn
    return slot;
  }

  try {
    const slots = signal?.aborted ? [] : Array.from({ length: width }, start);
    while (true) {
      if (signal?.aborted) throw aborted(signal);
      const next = await new Promise<IteratorResult<Result, undefined>>((resolve, reject) => {
        interrupt = reject;
        slots.shift()!.then(resolve, reject);
      });
      if (next.done) return;
      slots.push(start());
      yield next.value;
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
    stop.abort();
    source.return().catch(() => {}); // not awaited: the items may be waiting for input that never comes
  }
}
