import type { Redis } from "ioredis";
import { aborted, coded, messageOf, SumscopeError } from "../../errors.js";

export interface Connection extends Disposable {
  bullmq: typeof import("bullmq");
  redis: Redis;
  /** Awaits a command. While the server restarts a command would wait for ever, so this can give up. */
  ask: <T>(command: Promise<T>) => Promise<T>;
}

const PATIENCE_MS = 60_000;

export function checkQueueUrl(url: string): void {
  if (URL.canParse(url) && /^rediss?:\/\/[^/]+(\/\d*)?(\?.*)?$/.test(url)) return;
  const examples = "redis://host:6379 or rediss://:password@host/0";
  throw new SumscopeError("INVALID_OPTION", `The queue must be a URL such as ${examples}.`);
}

export async function connect(url: string, signal?: AbortSignal): Promise<Connection> {
  checkQueueUrl(url);
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((error) => {
    throw coded(error, "QUEUE_FAILED", "The queue needs its optional packages (npm install bullmq ioredis)");
  });
  // Messages name the host alone, since the URL may hold a password.
  const fault = (error: unknown): SumscopeError =>
    coded(error, "QUEUE_FAILED", `Cannot use the queue at ${new URL(url).host}`);

  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  const lost = new AbortController();
  const halt = AbortSignal.any(signal ? [signal, lost.signal] : [lost.signal]);
  let lastError: unknown;
  let timer: NodeJS.Timeout | undefined;
  const giveUp = (): void =>
    lost.abort(fault(`No answer for a minute (${messageOf(lastError ?? "silence")}).`));
  redis.on("error", (error: NodeJS.ErrnoException) => (lastError = error.message || error.code));
  redis.on("connecting", () => (timer ??= setTimeout(giveUp, PATIENCE_MS).unref()));
  redis.on("ready", () => {
    clearTimeout(timer);
    timer = undefined;
  });

  function ask<T>(command: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(aborted(halt));
      if (halt.aborted) stop();
      halt.addEventListener("abort", stop);
      void command
        .then(resolve, (error) => reject(fault(error)))
        .finally(() => halt.removeEventListener("abort", stop));
    });
  }

  try {
    // A wrong address, password or database shows only in the error event.
    await ask(redis.connect().catch((error: unknown) => (lastError ??= error)));
    if (lastError) throw fault(lastError);
  } catch (error) {
    redis.disconnect();
    throw error;
  }
  return { bullmq, redis, ask, [Symbol.dispose]: () => redis.disconnect() };
}
