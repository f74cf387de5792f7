/** Keeps the library's promise that every error is a `SumscopeError`. */
import { types } from "node:util";
import type { ZodType } from "zod";
import { coded, firstIssue, SumscopeError } from "./errors.js";

/**
 * The same function, with any foreign error turned into one of ours. The arguments are checked only after such an
 * error, to name its cause. So a call that works is neither slowed nor refused.
 */
export function guarded<Call extends (...args: never[]) => unknown>(
  call: Call,
  parameters: Record<string, ZodType>,
): Call {
  function blame(error: unknown, args: unknown[]): SumscopeError {
    if (error instanceof SumscopeError) return error;
    for (const [i, [name, schema]] of Object.entries(parameters).entries()) {
      const wrong = schema.safeParse(args[i]).error;
      if (!wrong) continue;
      const message = `${call.name}() cannot use its argument "${name}" (${firstIssue(wrong)}).`;
      return new SumscopeError("INVALID_OPTION", message, { cause: error });
    }
    return coded(error, "CALL_FAILED", `${call.name}() failed`);
  }

  return new Proxy(call, {
    apply(_, self: unknown, args: never[]): unknown {
      const fail = (error: unknown): never => {
        throw blame(error, args);
      };
      try {
        const result = call.apply(self, args);
        if (types.isGeneratorObject(result)) return catching(result, fail);
        return result instanceof Promise ? result.catch(fail) : result;
      } catch (error) {
        return fail(error);
      }
    },
  });
}

async function* catching<T>(
  items: Iterable<T> | AsyncIterable<T>,
  fail: (error: unknown) => never,
): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    fail(error);
  }
}
