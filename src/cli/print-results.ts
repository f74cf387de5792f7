/** What `explain`, `cite` and `what-if` share: they print each document's result as soon as it is ready. */
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { ExplainAllOptions } from "../runtime/scope.js";
import { note, print, warn } from "./output.js";
import { showProgress } from "./progress.js";

type Callbacks = Pick<ExplainAllOptions, "onProgress" | "onWarning" | "onError">;

/** Shows progress, warnings and failures on standard error, and passes each result on once it is printed. */
export async function* printEach<Result>(
  start: (listeners: Callbacks) => AsyncIterable<Result>,
  render: (result: Result) => string,
): AsyncGenerator<Result> {
  const progress = showProgress();
  const results = start({
    onProgress: progress.update,
    onWarning: ({ message }) => warn(message),
    onError: reportFailure,
  });
  try {
    for await (const result of results) {
      progress.stop();
      await print(render(result));
      yield result;
    }
  } finally {
    progress.stop();
  }
}

/** Reads a stream to its end, where only the printing is wanted. */
export function drain(results: AsyncIterable<unknown>): Promise<void> {
  return finished(Readable.from(results).resume());
}

/** A document that cannot be analysed fails the command, but the other documents go on. */
export function reportFailure(error: Error): void {
  note(`error: ${error.message}`);
  process.exitCode = 1;
}
