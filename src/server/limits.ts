/** What one request may ask for. docs/service.md states these numbers. */
import type { IncomingMessage } from "node:http";
import { formatCount } from "../render/tables/table.js";
import { Refusal } from "./refusal.js";

export const LIMITS = {
  /** Room for a record with a few methods' scores. */
  bodyBytes: 8 * 2 ** 20,
  /** Splitting a text holds up the event loop, and with it every other request. */
  characters: 200_000,
  /** Of one list or object in a body, and how deep they may be nested. Only a record's lists may be longer. */
  items: 20_000,
  depth: 64,
  /** All go to the scheduler at once. A queue before it would put a short one behind a long one. */
  requests: 64,
  /** Each is some minutes of the device. */
  tflop: { cpu: 100, gpu: 10_000 },
  /** However small the model, each pass costs the event loop some time. So does the fit to each sample. */
  passes: 20_000,
  samples: 512,
  /** Of an exported table. */
  rows: 100_000,
  /** The requests that may wait behind another on one connection. */
  pipelined: 256,
  seconds: {
    /** For a request to arrive, and for a client to read any of its reply. Until then it holds one of the places. */
    patience: 60,
    /** For the same two things to finish, once the server is closing. Kubernetes waits 30 s before it kills. */
    closing: 20,
    /** For one task of a helper thread. */
    helper: 30,
  },
};

/** Hono's own limit works only if its adapter may replace the global `Request`, which a library must not do. */
export async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  function requireSmall(bytes: number): void {
    if (bytes > LIMITS.bodyBytes)
      throw new Refusal("TOO_LARGE", `The body is above the limit of ${LIMITS.bodyBytes / 2 ** 20} MB.`);
  }
  requireSmall(Number(request.headers["content-length"]));
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    requireSmall((bytes += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A schema's check takes time and memory for each item, so this quicker look comes first. */
export function requireModestShape(value: unknown, path: string[] = []): void {
  if (typeof value !== "object" || value === null) return;
  if (path.length > LIMITS.depth)
    throw new Refusal("TOO_LARGE", `Field "${path[0]}" is nested over ${LIMITS.depth} deep.`);
  const isList = Array.isArray(value);
  const { length } = isList ? value : Object.keys(value);
  if (length > (isList && path[0] === "record" ? LIMITS.characters : LIMITS.items)) {
    const subject = path.length > 0 ? `Field "${path.join(".")}"` : "The body";
    throw new Refusal("TOO_LARGE", `${subject} has ${formatCount(length)} items, which is above the limit.`);
  }
  for (const [key, part] of isList ? value.entries() : Object.entries(value))
    if (typeof part === "object") requireModestShape(part, [...path, String(key)]);
}

export function requireShort(texts: unknown): void {
  const size = (value: unknown): number =>
    typeof value === "string"
      ? value.length
      : Object.values(Object(value) as object).reduce((sum: number, part) => sum + size(part), 0);
  const characters = size(texts);
  if (characters <= LIMITS.characters) return;
  throw new Refusal(
    "TOO_LARGE",
    `The request has ${formatCount(characters)} characters of text, above the limit of ${formatCount(LIMITS.characters)}.`,
  );
}
