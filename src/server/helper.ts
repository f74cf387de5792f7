/** A thread for work that is long by nature, so that the main thread stays free to answer. */
import { Tinypool } from "tinypool";
import type * as tasks from "./helper-tasks.js";
import { LIMITS } from "./limits.js";
import { Refusal } from "./refusal.js";

type Tasks = typeof tasks;
type ResultOf<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

const IDLE_MS = 60_000;

export class Helper {
  #pool?: Tinypool;
  #lastTask: Promise<unknown> = Promise.resolve();

  /** Tasks run one at a time, so that each one's time limit counts from its own start. */
  run<Name extends keyof Tasks>(
    name: Name,
    args: Parameters<Tasks[Name]>,
    signal: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const task = this.#lastTask.then(() => {
      signal.throwIfAborted();
      return this.#runNow(name, args);
    });
    this.#lastTask = task.catch(() => {});
    return task as Promise<ResultOf<Name>>;
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }

  async #runNow(name: string, args: unknown[]): Promise<unknown> {
    this.#pool ??= new Tinypool({
      filename: new URL("helper-worker.js", import.meta.url).href,
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: IDLE_MS,
      execArgv: [],
    });
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), 1000 * LIMITS.seconds.helper);
    try {
      const outcome = (await this.#pool.run({ name, args }, { signal: late.signal })) as Outcome;
      if ("result" in outcome) return outcome.result;
      throw new Refusal(outcome.code, outcome.message);
    } catch (error) {
      if (!late.signal.aborted) throw error;
      throw new Refusal(
        "TOO_LARGE",
        `The record takes over ${LIMITS.seconds.helper} s to read. Use the command line for this record instead.`,
      );
    } finally {
      clearTimeout(timer);
    }
  }
}

/** An error's class does not survive the way between threads. */
export type Outcome = { result: unknown } | Pick<Refusal, "code" | "message">;
