/** Requests to the hub, through the user's proxy if there is one, and how long to wait between attempts. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher, Response } from "undici";
import type { Setup } from "../setup/cache.js";

export interface RequestOptions {
  method?: "HEAD";
  redirect?: "manual";
  headers: Record<string, string>;
  signal?: AbortSignal;
  /** How long the server may be silent, before its answer or within it. */
  seconds: number;
}

/** A failure that the next attempt may not meet. `seconds` is how long the server asks us to wait. */
class Busy extends Error {
  constructor(
    message: string,
    readonly seconds?: number,
  ) {
    super(message);
  }
}

const BUSY = [408, 429, 500, 502, 503, 504];
const DROPPED = ["ECONNRESET", "EPIPE", "ETIMEDOUT", "UND_ERR_SOCKET", "UND_ERR_BODY_TIMEOUT"];
const UNREACHABLE = [
  "UND_ERR_CONNECT_TIMEOUT",
  "ECONNREFUSED",
  "ENOTFOUND",
  "EAI_AGAIN",
  "ENETUNREACH",
  "EHOSTUNREACH",
];
const RETRIES = 5;
/** The hub counts requests in windows of five minutes. A server that asks for much more is not waited for. */
const LONGEST_WAIT = 600;

let agent: Dispatcher | undefined;

export async function request(
  url: string | URL,
  { seconds, signal, ...options }: RequestOptions,
): Promise<Response> {
  // Loaded late, since most commands find all that they need in the cache.
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  agent ??= new EnvHttpProxyAgent();
  const bodyTimeout = Math.min(1000 * seconds, 2 ** 31 - 1);
  const dispatcher = agent.compose((next) => (asked, handler) => next({ ...asked, bodyTimeout }, handler));
  // AbortSignal.timeout can be collected before it fires.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Busy(`no answer in ${seconds} s`)), bodyTimeout);
  const either = AbortSignal.any(signal ? [late.signal, signal] : [late.signal]);
  const response = await fetch(url, { ...options, dispatcher, signal: either }).finally(() =>
    clearTimeout(timer),
  );
  if (!BUSY.includes(response.status)) return response;
  await response.body?.cancel();
  throw new Busy(`the hub answered ${response.status}`, waitAskedBy(response));
}

/** The hub writes `RateLimit: "resolvers";r=0;t=55` on every answer, but only a 429 means that the limit is reached. */
function waitAskedBy({ status, headers }: Response): number | undefined {
  const reset = status === 429 && /\bt\s*=\s*(\d+)/.exec(headers.get("ratelimit") ?? "");
  if (reset) return Number(reset[1]) + 1;
  return /^\d+$/.test(headers.get("retry-after") ?? "") ? Number(headers.get("retry-after")) : undefined;
}

const codeOf = (error: unknown): string => String((Object((error as Error).cause) as { code?: string }).code);

/** Whether no connection could be made at all, as on a machine without a network. */
export function isUnreachable(error: unknown): boolean {
  return UNREACHABLE.includes(codeOf(error));
}

/** Tries again, with growing pauses or as the server asks, while the server is busy, slow or drops the connection. */
export async function withRetries<T>(attempt: () => Promise<T>, { signal, report }: Setup): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      const asked = error instanceof Busy ? error.seconds : undefined;
      const passing = error instanceof Busy || DROPPED.includes(codeOf(error));
      // A machine without a network should learn so soon.
      const retries = passing ? RETRIES : isUnreachable(error) ? 1 : 0;
      if (tries >= retries || (asked ?? 0) > LONGEST_WAIT) throw error;
      if (asked) report?.(`waiting ${asked} s, as the hub asks`, 0, 0);
      await sleep(1000 * (asked ?? 0.25 * 2 ** tries), undefined, { signal });
    }
  }
}

/** Whether a request to this address is encrypted, or else stays on this machine. */
export function isPrivate({ protocol, hostname }: URL): boolean {
  const { http_proxy, HTTP_PROXY, no_proxy, NO_PROXY } = process.env;
  const direct = (no_proxy ?? NO_PROXY ?? "").split(/[,\s]+/).some((host) => [hostname, "*"].includes(host));
  const proxied = Boolean(http_proxy ?? HTTP_PROXY) && !direct;
  return protocol === "https:" || (/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname) && !proxied);
}
