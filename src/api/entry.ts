/** Where a caller's arguments come in. Past this point they are sound, and every error is a `SumscopeError`. */
import { types } from "node:util";
import type { ZodType } from "zod";
import { toSumscopeError, firstIssue, refuse } from "../base/errors.js";

type AnyFunction = (...args: unknown[]) => unknown;

/** The same function, with its arguments checked first. A foreign error is then one of the caller's own code. */
export function entry<Own extends (...args: never[]) => unknown>(
  call: Own,
  parameters: Record<string, ZodType>,
): Own {
  function checked(...args: unknown[]): unknown {
    for (const [i, [name, schema]] of Object.entries(parameters).entries()) {
      const { error } = schema.safeParse(args[i]);
      if (error) refuse(`${call.name}() cannot use its argument "${name}" (${firstIssue(error)}).`);
    }
    return (call as unknown as AnyFunction)(...args);
  }
  function fail(error: unknown): never {
    throw toSumscopeError(error, "CALL_FAILED", `${call.name}() failed`);
  }

  // Each fails in the way of its kind: at the first item, by rejecting, or at once.
  async function* generator(...args: unknown[]): AsyncGenerator {
    try {
      yield* checked(...args) as AsyncIterable<unknown>;
    } catch (error) {
      fail(error);
    }
  }
  const promising: AnyFunction = (...args) => new Promise((resolve) => resolve(checked(...args))).catch(fail);
  const plain: AnyFunction = (...args) => {
    try {
      return checked(...args);
    } catch (error) {
      fail(error);
    }
  };
  return (types.isGeneratorFunction(call)
    ? generator
    : types.isAsyncFunction(call)
      ? promising
      : plain) as unknown as Own;
}
