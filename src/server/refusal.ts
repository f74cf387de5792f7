/** How a failure is told to a client. */
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { toSumscopeError, type ErrorCode } from "../base/errors.js";

export const errorReplySchema = z.object({
  error: z.string().describe("The cause and, where there is one, the remedy"),
  code: z.string().describe("One of the library's error codes, or one of HTTP's such as TOO_LARGE"),
});

const OWN_CODES = {
  NO_TOKEN: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  OTHER_SETUP: 409,
  TOO_LARGE: 413,
  BUSY: 429,
} as const;

const STATUSES: Partial<Record<Refusal["code"], ContentfulStatusCode>> = {
  ...OWN_CODES,
  INVALID_OPTION: 400,
  INVALID_DOCUMENT: 400,
  INVALID_INPUT: 400,
  CLOSED: 503,
};

export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof OWN_CODES | ErrorCode,
    message: string,
  ) {
    super(message);
  }

  static of(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const { code, message, cause } = toSumscopeError(error, "CALL_FAILED", "The request failed");
    // One that a listener threw has ended the call.
    return cause instanceof Refusal ? cause : new Refusal(code, message);
  }

  get status(): ContentfulStatusCode {
    return STATUSES[this.code] ?? 500;
  }

  toJSON(): z.infer<typeof errorReplySchema> {
    return { error: this.message, code: this.code };
  }
}
