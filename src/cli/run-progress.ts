import { SingleBar } from "cli-progress";
import type { RunCounts } from "../run/run.js";
import { duration } from "./progress.js";

const LOG_EVERY_MS = 30_000;

/** A bar on a terminal. In a batch job's log, a line every half minute. */
export function showCounts(): { update(counts: RunCounts): void; stop(): void } {
  const bar = new SingleBar({
    format: process.stderr.isTTY
      ? "{bar} {value}/{total} documents{pace}"
      : "{value}/{total} documents{pace}",
    barsize: 24,
    noTTYOutput: true,
    notTTYSchedule: LOG_EVERY_MS,
    clearOnComplete: true,
    linewrap: true,
  });
  // What an earlier start finished says nothing about the rate.
  let start: { time: number; settled: number } | undefined;
  return {
    update({ total, done, failed }) {
      const settled = done + failed;
      if (start)
        return bar.update(settled, {
          pace: paceOf(settled - start.settled, performance.now() - start.time, total - settled),
        });
      if (settled === total) return;
      start = { time: performance.now(), settled };
      bar.start(total, settled, { pace: "" });
    },
    stop: () => bar.stop(),
  };
}

function paceOf(documents: number, milliseconds: number, left: number): string {
  const seconds = milliseconds / 1000 / documents;
  const rate = seconds < 1 ? `${(1 / seconds).toFixed(1)} a second` : `${seconds.toFixed(1)} s each`;
  return left > 0 ? `, ${rate}, ${duration(seconds * left)} left` : `, ${rate}`;
}
