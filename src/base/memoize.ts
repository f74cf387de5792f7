/** Calls `load` once, and gives its result to every caller. After a failure, the next call tries again. */
export function memoize<Args extends unknown[], Result>(
  load: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  let pending: Promise<Result> | undefined;
  return (...args) =>
    (pending ??= load(...args).catch((error: unknown) => {
      pending = undefined;
      throw error;
    }));
}
