import { isIP } from "node:net";
import type { Cluster, Redis } from "ioredis";
import { aborted, toSumscopeError, messageOf, SumscopeError } from "../../base/errors.js";
import { startWatchdog } from "../../base/watchdog.js";

export interface Connection extends Disposable {
  bullmq: typeof import("bullmq");
  redis: Redis | Cluster;
  /** Awaits a command. On a server that is away or frozen it would wait for ever, so this gives up. */
  ask: <T>(command: Promise<T>) => Promise<T>;
}

export function checkQueueUrl(url: string): void {
  if (URL.canParse(url) && /^rediss?:\/\/[^/]+(\/\d*)?(\?.*)?$/.test(url)) return;
  const examples = "redis://host:6379 or rediss://:password@host/0";
  throw new SumscopeError("INVALID_OPTION", `The queue must be a URL such as ${examples}.`);
}

export async function connect(url: string, signal?: AbortSignal, timeoutSeconds = 60): Promise<Connection> {
  checkQueueUrl(url);
  const [bullmq, { Cluster, Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(
    (error) => {
      throw toSumscopeError(
        error,
        "QUEUE_FAILED",
        "The queue needs its optional packages (npm install bullmq ioredis)",
      );
    },
  );
  const { host, hostname } = new URL(url);
  // Messages name the host alone, since the URL may hold a password.
  const fault = (error: unknown): SumscopeError =>
    toSumscopeError(error, "QUEUE_FAILED", `Cannot use the queue at ${host}`);

  const lost = new AbortController();
  const halt = AbortSignal.any(signal ? [signal, lost.signal] : [lost.signal]);
  let lastError: unknown;

  function ask<T>(command: Promise<T>): Promise<T> {
    const silence = (): string =>
      `No answer for ${timeoutSeconds} seconds (${messageOf(lastError ?? "silence")}).`;
    const stopWatching = startWatchdog(timeoutSeconds, () => lost.abort(fault(silence())));
    return new Promise((resolve, reject) => {
      const stop = (): void => {
        stopWatching();
        halt.removeEventListener("abort", stop);
        if (halt.aborted) reject(aborted(halt));
      };
      halt.addEventListener("abort", stop);
      if (halt.aborted) stop();
      void command.then(resolve, (error) => reject(fault(error))).finally(stop);
    });
  }

  async function ready<Client extends Redis | Cluster>(client: Client): Promise<Client> {
    client.on("error", (error: NodeJS.ErrnoException) => (lastError = error.message || error.code));
    try {
      // A wrong address, password or database shows only in the error event.
      await ask(client.connect().catch((error: unknown) => (lastError ??= error)));
      if (lastError) throw fault(lastError);
      return client;
    } catch (error) {
      client.disconnect();
      throw error;
    }
  }

  // Hosted servers share an address, and are told apart by the name in the TLS handshake.
  const named = url.startsWith("rediss:") && !isIP(hostname.replace(/[[\]]/g, ""));
  const options = {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    ...(named && { tls: { servername: hostname } }),
  };
  const first = await ready(new Redis(url, options));
  let redis: Redis | Cluster = first;
  // An account may be barred from INFO. Such a server is taken to stand alone.
  if ((await ask(first.info("cluster").catch(() => ""))).includes("cluster_enabled:1")) {
    const { host, port, username, password, tls } = first.options;
    first.disconnect();
    const redisOptions = { username, password, tls, maxRetriesPerRequest: null };
    redis = await ready(new Cluster([{ host, port }], { lazyConnect: true, redisOptions }));
  }
  return { bullmq, redis, ask, [Symbol.dispose]: () => redis.disconnect() };
}
