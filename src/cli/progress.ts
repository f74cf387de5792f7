import type { Progress } from "../analysis/options.js";
import { printable } from "../text/printable.js";

const BAR_WIDTH = 24;
/** A terminal's line is redrawn; a log gets a new line, so rarely. */
const REDRAW_MS = process.stderr.isTTY ? 100 : 10_000;
/** Quick work passes unremarked. */
const QUIET_MS = process.stderr.isTTY ? 300 : 3_000;

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function size(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export interface ProgressDisplay {
  update: (progress: Progress) => void;
  /** Takes the line away, until the next update. */
  stop: () => void;
}

/** Shows the latest stage on standard error, with an estimate of its time left. */
export function showProgress(): ProgressDisplay {
  const { stderr } = process;
  const firstSeen = new Map<string, { at: number; done: number }>();
  let latest: (Progress & { label: string }) | undefined;
  let timer: NodeJS.Timeout | undefined;

  function draw(): void {
    timer = setTimeout(draw, REDRAW_MS).unref();
    if (!latest) return;
    const { label, done, total } = latest;
    const first = firstSeen.get(label)!;
    const elapsed = (performance.now() - first.at) / 1000;
    let state = `… ${duration(elapsed)}`;
    if (total > 0) {
      const left =
        elapsed > 1 && done > first.done
          ? `, about ${duration((elapsed * (total - done)) / (done - first.done))} left`
          : "";
      const bar = stderr.isTTY ? `${"█".repeat((BAR_WIDTH * done) / total).padEnd(BAR_WIDTH, "░")} ` : "";
      state = `${bar}${Math.floor((100 * done) / total)}%${left}`;
    }
    const line = `${label} ${state}`;
    stderr.write(stderr.isTTY ? `\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}` : `${line}\n`);
  }

  return {
    update(progress) {
      const { id, stage, done, total } = progress;
      const label = printable(id === undefined ? stage : `${id.slice(0, 20)}: ${stage}`);
      if (!firstSeen.has(label)) firstSeen.set(label, { at: performance.now(), done });
      const finished = total > 0 && done >= 0.9999 * total;
      if (finished) firstSeen.delete(label);
      latest = finished ? undefined : { ...progress, label };
      timer ??= setTimeout(draw, QUIET_MS).unref();
    },
    stop() {
      clearTimeout(timer);
      if (timer && stderr.isTTY) stderr.write("\r\x1b[K");
      timer = latest = undefined;
    },
  };
}

/** Shows progress for as long as the work takes. */
export async function withProgress<T>(
  work: (onProgress: ProgressDisplay["update"]) => Promise<T>,
): Promise<T> {
  const display = showProgress();
  try {
    return await work(display.update);
  } finally {
    display.stop();
  }
}
