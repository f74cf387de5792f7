/** Requests to the hub, through the user's proxy if there is one. */
import type { Dispatcher, Response } from "undici";

export interface Asking {
  method?: "HEAD";
  redirect?: "manual";
  headers: Record<string, string>;
  signal?: AbortSignal;
  /** Whether to try again, with growing pauses, when the server is busy or drops the connection. */
  retry: boolean;
}

const RETRY = {
  maxRetries: 4,
  minTimeout: 250,
  statusCodes: [429, 500, 502, 503, 504],
  errorCodes: ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"],
  throwOnError: false,
};

let agent: Dispatcher | undefined;

export async function request(url: string | URL, { retry, ...options }: Asking): Promise<Response> {
  // Loaded late, since most commands find all that they need in the cache.
  const { EnvHttpProxyAgent, fetch, RetryAgent } = await import("undici");
  agent ??= new EnvHttpProxyAgent();
  return fetch(url, { ...options, dispatcher: retry ? new RetryAgent(agent, RETRY) : agent });
}
