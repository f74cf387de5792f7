/** Lets long work on the main thread share it with timers, sockets and other work. */
import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

let lastTurn: Promise<void> = Promise.resolve();

/** Only one waiter goes on in each round of the event loop. So a round stays short, however many are waiting. */
export function nextTurn(): Promise<void> {
  return (lastTurn = lastTurn.then(() => setImmediate()));
}

/** Yields the items, and waits for its next turn about every 10 ms. It throws once the signal is aborted. */
export async function* inSlices<Item>(items: Iterable<Item>, signal?: AbortSignal): AsyncGenerator<Item> {
  let began = performance.now();
  for (const item of items) {
    if (performance.now() - began > SLICE_MS) {
      await nextTurn();
      began = performance.now();
    }
    signal?.throwIfAborted();
    yield item;
  }
}
