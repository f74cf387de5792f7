/** A file as a stream of bytes, of lines or of text. */
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { toSumscopeError, SumscopeError } from "../base/errors.js";

export type Bytes = AsyncIterable<Buffer>;

/** A longer row is passed over without being held in memory. */
export const MAX_ROW_BYTES = 64 * 2 ** 20;
const tooLong = (limit: number): string => `The row is longer than the limit of ${limit / 2 ** 20} MB.`;
export const TOO_LONG = tooLong(MAX_ROW_BYTES);
export const NOT_UTF8 = "The text is not UTF-8. Save the file as UTF-8, or convert it with iconv.";

export function displayName(path: string): string {
  return path === "-" ? "standard input" : path;
}

export function unreadable(path: string, error: unknown): SumscopeError {
  const { code } = error as NodeJS.ErrnoException;
  const cause =
    code === "ENOENT"
      ? "There is no such file or folder."
      : code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? NOT_UTF8
        : error;
  return toSumscopeError(cause, "INVALID_INPUT", `Cannot read ${displayName(path)}`);
}

/** `-` is standard input, and a name that ends in `.gz` is unpacked. */
export async function* bytesOf(path: string): AsyncGenerator<Buffer> {
  const file = path === "-" ? process.stdin : createReadStream(path);
  try {
    // The pipeline's errors reach us through its last stream.
    yield* (/\.gz$/i.test(path) ? pipeline(file, createGunzip(), () => {}) : file) as Bytes;
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Looks at the start of a stream without using it up, since a pipe cannot be opened twice. */
export async function peekBytes(bytes: Bytes, enough: (head: string) => boolean): Promise<[string, Bytes]> {
  const rest = bytes[Symbol.asyncIterator]();
  let seen = Buffer.alloc(0);
  let head = "";
  while (seen.length < 2 ** 16 && !enough(head)) {
    const next = await rest.next();
    if (next.done) break;
    seen = Buffer.concat([seen, next.value]);
    head = new TextDecoder("utf-8", { fatal: false }).decode(seen);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    try {
      yield seen;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return [head, whole()];
}

/** The text in pieces, with no byte order mark and with Unix line ends. */
export async function* decodeText(bytes: Bytes): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let afterReturn = false;
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    yield text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
    afterReturn = text.endsWith("\r");
  }
  decoder.decode();
}

export interface Line {
  /** Counts from 1. */
  number: number;
  /** Empty if the line has a `problem`. */
  text: string;
  problem?: string;
  /** The bytes of the file that come before the line. */
  offset: number;
  /** False for a last line that no line end follows. */
  ended: boolean;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Lines are cut before they are decoded, so a damaged one costs no other. */
export async function* linesOf(bytes: Bytes, limit = MAX_ROW_BYTES): AsyncGenerator<Line> {
  let [number, offset, size] = [0, 0, 0];
  let pieces: Buffer[] = [];

  function add(piece: Buffer): void {
    size += piece.length;
    if (size > limit) pieces = [];
    else pieces.push(piece);
  }

  function cut(ended: boolean): Line {
    const line: Line = { number: ++number, text: "", offset, ended };
    try {
      const text = utf8.decode(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
      line.text = text.endsWith("\r") ? text.slice(0, -1) : text;
    } catch {
      line.problem = NOT_UTF8;
    }
    if (size > limit) line.problem = tooLong(limit);
    [offset, size, pieces] = [offset + size + 1, 0, []];
    return line;
  }

  for await (const chunk of bytes) {
    let start = 0;
    for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1) {
      add(chunk.subarray(start, end));
      yield cut(true);
    }
    if (start < chunk.length) add(chunk.subarray(start));
  }
  if (size === 0) return;
  const last = cut(false);
  // A carriage return ends a line only in a file with no line feed: CNN/DM has stray ones inside articles.
  if (last.number > 1) yield last;
  else yield* last.text.split("\r").map((text, i) => ({ ...last, text, number: i + 1 }));
}

export function isBlank(line: Line): boolean {
  return !line.problem && !/\S/.test(line.text);
}
