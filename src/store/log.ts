/** JSON Lines files that a crash may cut short at any byte. */
import { type FileHandle, open } from "node:fs/promises";
import { toSumscopeError, messageOf, SumscopeError } from "../base/errors.js";
import { bytesOf, isBlank, type Line, linesOf } from "../files/bytes.js";
import { exists } from "../files/paths.js";
import { describePlace } from "../files/place.js";
import { replaceFile } from "../files/replace.js";

/** As long as a string can be, so that whatever was written can be read. */
const MAX_LINE_BYTES = 512 * 2 ** 20;

export function storedLines(path: string): AsyncGenerator<Line> {
  return linesOf(bytesOf(path), MAX_LINE_BYTES);
}

/** Whether a write stopped partway through this line. No part of a JSON object is JSON but the whole. */
export function isTorn(line: Line): boolean {
  if (line.ended) return false;
  try {
    JSON.parse(line.text);
    return false;
  } catch {
    return true;
  }
}

/** The value of a line. `check` throws if it is not of the kind expected. */
export function valueOf<T>(file: string, line: Line, check: (value: unknown) => T): T {
  try {
    if (line.problem) throw new Error(line.problem);
    return check(JSON.parse(line.text));
  } catch (error) {
    const cause =
      error instanceof SyntaxError ? `The line is not JSON (${error.message}).` : messageOf(error);
    throw new SumscopeError("INVALID_INPUT", `${describePlace({ file, line: line.number })}: ${cause}`);
  }
}

/** The values of a log's whole lines. A log that was never started is empty. A `dispensable` one loses damaged lines. */
export async function* readLog<T>(
  path: string,
  check: (value: unknown) => T,
  { dispensable = false } = {},
): AsyncGenerator<T> {
  if (!(await exists(path))) return;
  for await (const line of storedLines(path)) {
    if (isBlank(line) || isTorn(line)) continue;
    try {
      yield valueOf(path, line, check);
    } catch (error) {
      if (!dispensable) throw error;
    }
  }
}

export function unwritable(path: string, error: unknown): SumscopeError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const full = ["ENOSPC", "EDQUOT", "EFBIG"].includes(code);
  const cause = full
    ? `The disk is full (${code}). Make room on the disk, then run the same command to resume.`
    : error;
  return toSumscopeError(cause, "WRITE_FAILED", `Cannot write ${path}`);
}

/** Lines are gathered up to about this many characters, since a write for each would take longer than the line. */
const GATHERED = 2 ** 20;

export class Log {
  #lines = "";

  private constructor(
    private readonly path: string,
    private readonly file: FileHandle,
  ) {}

  static async open(path: string, mode: "a" | "w"): Promise<Log> {
    return new Log(path, await open(path, mode).catch((error) => Promise.reject(unwritable(path, error))));
  }

  /** The line may wait in memory until `flush` or `sync`. Calls must not overlap. */
  async append(value: unknown): Promise<void> {
    this.#lines += `${JSON.stringify(value)}\n`;
    if (this.#lines.length >= GATHERED) await this.flush();
  }

  /** Waits until the lines would outlive the process. */
  async flush(): Promise<void> {
    const lines = this.#lines;
    this.#lines = "";
    if (lines) await this.write(lines);
  }

  /** Whole lines, which go before any that still wait. */
  async write(lines: string | Uint8Array): Promise<void> {
    await this.file.appendFile(lines).catch(this.fail);
  }

  /** Waits until they would outlive the machine. */
  async sync(): Promise<void> {
    await this.flush();
    const [{ nlink }] = await Promise.all([this.file.stat(), this.file.datasync()]).catch(this.fail);
    // Writing to a deleted file succeeds.
    if (nlink === 0) this.fail("It was deleted while in use.");
  }

  /** `sync` has reported any loss already, and an error here would hide the one that ended the work. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.file.close().catch(() => {});
  }

  private readonly fail = (error: unknown): never => {
    throw unwritable(this.path, error);
  };
}

export function replaceLog(
  path: string,
  values: AsyncIterable<unknown> | Iterable<unknown>,
  draft: string,
): Promise<void> {
  async function write(): Promise<void> {
    await using log = await Log.open(draft, "w");
    for await (const value of values) await log.append(value);
    await log.sync();
  }
  return replaceFile(path, write, draft);
}
