import { SingleBar } from "cli-progress";
import type { Progress } from "../analysis/options.js";
import type { RunCounts } from "../run/run.js";
import { printable } from "../text/printable.js";

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function size(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export interface Display<State> {
  update: (state: State) => void;
  /** Takes the line away, until the next update. */
  stop: () => void;
}

interface Line {
  label: string;
  done: number;
  /** 0 if it is not known. */
  total: number;
  /** What to say of it, given the seconds since the label first showed and how much was done in them. */
  state(seconds: number, progress: number): string;
}

/** A bar on a terminal, and in a log a new line now and then. Quick work passes unremarked. */
function showLine(logEveryMs: number): Display<Line> {
  const { isTTY } = process.stderr;
  const firstSeen = new Map<string, { at: number; done: number }>();
  let [latest, starting]: [Line?, NodeJS.Timeout?] = [];
  const bar = new SingleBar({
    format() {
      const { label, done, total } = latest!;
      const first = firstSeen.get(label) ?? { at: performance.now(), done };
      const filled = isTTY && total > 0 ? `${"█".repeat((24 * done) / total).padEnd(24, "░")} ` : "";
      return printable(
        label + filled + latest!.state((performance.now() - first.at) / 1000, done - first.done),
      );
    },
    noTTYOutput: true,
    notTTYSchedule: logEveryMs,
    forceRedraw: true,
    clearOnComplete: true,
    linewrap: true,
  });
  return {
    update(line) {
      const { label, done } = (latest = line);
      if (!firstSeen.has(label)) firstSeen.set(label, { at: performance.now(), done });
      starting ??= setTimeout(() => bar.start(1, 0), isTTY ? 300 : 3000).unref();
    },
    stop() {
      clearTimeout(starting);
      bar.stop();
      firstSeen.clear();
      starting = undefined;
    },
  };
}

/** The latest stage, with an estimate of its time left. */
export function showProgress(): Display<Progress> {
  const { update, stop } = showLine(10_000);
  return {
    stop,
    update({ id, stage, done, total }) {
      function state(seconds: number, progress: number): string {
        if (total === 0) return `… ${duration(seconds)}`;
        const left =
          seconds > 1 && progress > 0 && done < total
            ? `, about ${duration((seconds * (total - done)) / progress)} left`
            : "";
        return `${Math.floor((100 * done) / total)}%${left}`;
      }
      update({ label: id === undefined ? `${stage} ` : `${id.slice(0, 20)}: ${stage} `, done, total, state });
    },
  };
}

/** A run's documents. What an earlier start finished says nothing about the rate. */
export function showCounts(): Display<RunCounts> {
  const { update, stop } = showLine(30_000);
  return {
    stop,
    update({ total, done: stored, failed }) {
      const done = stored + failed;
      function state(seconds: number, progress: number): string {
        const each = seconds / progress;
        const rate = each < 1 ? `${(1 / each).toFixed(1)} a second` : `${each.toFixed(1)} s each`;
        const left = done < total ? `, ${duration(each * (total - done))} left` : "";
        return `${done}/${total} documents${progress > 0 ? `, ${rate}${left}` : ""}`;
      }
      update({ label: "", done, total, state });
    },
  };
}

/** Shows progress for as long as the work takes. */
export async function withProgress<T>(
  work: (onProgress: Display<Progress>["update"]) => Promise<T>,
): Promise<T> {
  const display = showProgress();
  try {
    return await work(display.update);
  } finally {
    display.stop();
  }
}
