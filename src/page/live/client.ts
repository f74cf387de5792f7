/** The page's requests. Their addresses are relative, so that a proxy may serve it under any path. */
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Progress, Warning } from "../../analysis/options.js";
import { SETUP_HEADER, type Start } from "../html/live.js";
import { tabStorage } from "../report/storage.js";

export interface Events {
  progress: Progress;
  warning: Warning;
  summary: { summary: string };
}

export type Listeners = { [Name in keyof Events]?: (data: Events[Name]) => void } & { signal: AbortSignal };

export class RequestError extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

const LOST = "The connection to the server was lost. Is sumscope serve still running?";

let token = tabStorage?.getItem("token");

/** The key comes in the link that the server prints. It is taken out of the address, which a reader may copy or show. */
function takeKey(): string {
  const given = new URLSearchParams(location.search).get("key");
  if (given === null) return tabStorage?.getItem("key") ?? "";
  tabStorage?.setItem("key", given);
  history.replaceState(null, "", location.pathname + location.hash);
  return given;
}

const key = takeKey();

export function setToken(given: string): void {
  tabStorage?.setItem("token", (token = given));
}

const failureIn = ({ error, code }: { error: string; code: string }): RequestError =>
  new RequestError(error, code);

function lost(): never {
  throw new RequestError(LOST);
}

let setup: string | undefined;
let reconnect = (): void => {};

/** Asks the server what it has loaded. Later requests are answered only while that is still so. */
export async function connect(): Promise<Start> {
  const start = await get<Start>("live/start");
  setup = start.setup;
  return start;
}

/** `listener` is called when a restarted server wants a token, or has other models. */
export function onOutdated(listener: () => void): void {
  reconnect = listener;
}

async function fetchFromServer(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = {
    ...init.headers,
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(setup && { [SETUP_HEADER]: setup }),
  };
  const response = await fetch(path, { ...init, headers }).catch(lost);
  if (response.ok) return response;
  if ([401, 409].includes(response.status) && !path.startsWith("live/start")) reconnect();
  // A proxy's own refusal is not in JSON.
  throw await response
    .json()
    .then(failureIn, () => new RequestError(`The server answered ${response.status}.`));
}

export async function get<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  const address = key ? `${path}?${new URLSearchParams({ key }).toString()}` : path;
  return (await (await fetchFromServer(address, { signal })).json().catch(lost)) as Reply;
}

/** The browser's own `EventSource` cannot POST, so this reads the events from a `fetch`. */
export async function post<Reply>(path: string, body: object, listeners: Listeners): Promise<Reply> {
  const response = await fetchFromServer(path, {
    method: "POST",
    headers: { Accept: "text/event-stream", "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: listeners.signal,
  });
  const events = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const { value: event = lost() } = await events.read().catch(lost);
    const data = JSON.parse(event.data) as never;
    if (event.event === "result") return data;
    if (event.event === "error") throw failureIn(data);
    listeners[event.event as keyof Events]?.(data);
  }
}
