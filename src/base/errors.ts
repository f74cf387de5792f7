import type { ZodError } from "zod";

/** What went wrong, as a string that programs can switch on. */
export type ErrorCode =
  | "INVALID_OPTION" // wrong usage; the command exits with 2
  | "INVALID_DOCUMENT" // one document cannot be analysed; the others can
  | "INVALID_INPUT" // a file of documents, scores or records cannot be read
  | "INVALID_MODEL"
  | "MODEL_NOT_FOUND"
  | "DOWNLOAD_FAILED"
  | "SETUP_FAILED"
  | "DEVICE_UNAVAILABLE"
  | "OUT_OF_MEMORY"
  | "ENGINE_FAILED"
  | "RUN_MISMATCH" // a run folder holds other settings, weights or input
  | "RUN_LOCKED"
  | "QUEUE_FAILED"
  | "WRITE_FAILED"
  | "METHOD_FAILED" // a method of your own threw, or gave a wrong result, on one document
  | "CALL_FAILED" // anything else, such as a callback of your own that threw; see `cause`
  | "ABORTED"
  | "CLOSED";

/** The error that sumscope throws. Its message gives the cause and, where there is one, the remedy. */
export class SumscopeError extends Error {
  override readonly name = "SumscopeError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A failure of one document's numbers, raised where its id is not known. The scope adds that. */
export class RowFailure extends SumscopeError {}

/** Whether other documents can go on after this error. */
export function concernsOneDocument(error: unknown): error is SumscopeError {
  const codes: ErrorCode[] = ["INVALID_DOCUMENT", "METHOD_FAILED", "OUT_OF_MEMORY"];
  return error instanceof SumscopeError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives a foreign error a code and says what was being done. Our own errors pass unchanged. */
export function toSumscopeError(error: unknown, code: ErrorCode, context: string): SumscopeError {
  if (error instanceof SumscopeError) return error;
  return new SumscopeError(code, `${context}: ${messageOf(error)}`, { cause: error });
}

export function aborted(signal: AbortSignal): SumscopeError {
  if (signal.reason instanceof SumscopeError) return signal.reason;
  return new SumscopeError("ABORTED", "The work was cancelled.", { cause: signal.reason });
}

/** Rejects as soon as the signal fires, although the work may take longer to stop. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(aborted(signal));
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function refuse(message: string): never {
  throw new SumscopeError("INVALID_OPTION", message);
}

/** The first thing that a schema found wrong, and where: `settings.beams: expected number`. */
export function firstIssue({ issues: [{ path, message }] }: ZodError): string {
  return path.length > 0 ? `${path.join(".")}: ${message}` : message;
}
