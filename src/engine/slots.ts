import { aborted } from "../base/errors.js";
import type { Call } from "./call.js";

/**
 * Hands out the places in which a model's predictions wait on the device. A call keeps its own until it ends. A job
 * of a cancelled call may still write to one after that, but jobs run in order, so the next owner writes later.
 */
export class Slots {
  readonly #free: number[] = [];
  readonly #taken = new WeakMap<Call, number[][]>();
  #made = 0;

  take(count: number, call: Call): number[] {
    const { signal } = call;
    if (signal.aborted) throw aborted(signal);
    const slots = this.#free.splice(Math.max(0, this.#free.length - count));
    while (slots.length < count) slots.push(this.#made++);
    if (!this.#taken.has(call)) {
      this.#taken.set(call, []);
      signal.addEventListener("abort", () =>
        this.#taken.get(call)!.forEach((own) => this.#free.push(...own)),
      );
    }
    this.#taken.get(call)!.push(slots);
    return slots;
  }
}
