import { constants } from "node:os";
import { note } from "./output.js";

const GRACE_MS = 4000;

/**
 * Does long work that Ctrl-C and SIGTERM can stop. The work gets a few seconds to wind up; a second signal ends
 * the process at once. Either way `farewell` is printed, and the exit status is the shell's for that signal.
 */
export async function interruptibly(
  farewell: string,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit();
      process.exitCode = 128 + constants.signals[name];
      note(farewell);
      controller.abort();
      setTimeout(() => process.exit(), GRACE_MS).unref();
    });
  }
  await work(controller.signal).catch((error) => {
    if (!controller.signal.aborted) throw error;
  });
}
