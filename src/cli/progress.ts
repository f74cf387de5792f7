import { SingleBar } from "cli-progress";
import type { Progress } from "../analysis/options.js";
import type { RunCounts } from "../run/run.js";
import { printable } from "../text/printable.js";

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function formatBytes(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export interface Display<State> {
  update: (state: State) => void;
  /** Takes the line away, until the next update. */
  stop: () => void;
}

interface ProgressLine {
  label: string;
  done: number;
  /** 0 if it is not known. */
  total: number;
  /** What to say of it, given the seconds since the label first showed and how much was done in them. */
  state(seconds: number, progress: number): string;
}

/** A bar on a terminal, and in a log a new line now and then. Quick work passes unremarked. */
function showLine(logEveryMs: number): Display<ProgressLine> {
  const { isTTY } = process.stderr;
  const firstSeen = new Map<string, { at: number; done: number }>();
  let [latest, starting]: [ProgressLine?, NodeJS.Timeout?] = [];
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

/** How far a stage is, given how much of it was done in the last `seconds`. */
function stageState(
  { done, total }: Pick<Progress, "done" | "total">,
  seconds: number,
  progress: number,
): string {
  if (total === 0) return `… ${duration(seconds)}`;
  const left =
    seconds > 1 && progress > 0 && done < total
      ? `, about ${duration((seconds * (total - done)) / progress)} left`
      : "";
  return `${Math.floor((100 * done) / total)}%${left}`;
}

/** The latest stage, with an estimate of its time left. */
export function showProgress(): Display<Progress> {
  const { update, stop } = showLine(10_000);
  return {
    stop,
    update({ id, stage, done, total }) {
      const state = (seconds: number, progress: number): string =>
        stageState({ done, total }, seconds, progress);
      update({ label: id === undefined ? `${stage} ` : `${id.slice(0, 20)}: ${stage} `, done, total, state });
    },
  };
}

/** A document that has reported nothing for this long is waiting behind another document's work. */
const WAITING_SECONDS = 5;

/** Follows one of the documents in progress, so that neither time nor memory grows with their number. */
export class FollowedDocument {
  #latest?: Progress;
  #reportedAt = 0;
  readonly #firstSeen = new Map<string, { at: number; done: number }>();

  update(progress: Progress): void {
    if (this.#latest && this.#latest.id !== progress.id) {
      const isWaiting = performance.now() - this.#reportedAt > 1000 * WAITING_SECONDS;
      if (this.#latest.done < this.#latest.total && !isWaiting) return;
      this.forget();
    }
    this.#reportedAt = performance.now();
    const { stage, done } = (this.#latest = progress);
    if (!this.#firstSeen.has(stage)) this.#firstSeen.set(stage, { at: performance.now(), done });
  }

  forget(): void {
    this.#latest = undefined;
    this.#firstSeen.clear();
  }

  describe(named: boolean): string | undefined {
    if (!this.#latest) return undefined;
    const { id, stage, done } = this.#latest;
    const first = this.#firstSeen.get(stage)!;
    const state = stageState(this.#latest, (performance.now() - first.at) / 1000, done - first.done);
    return `${named && id !== undefined ? `${id.slice(0, 20)}: ` : ""}${stage} ${state}`;
  }
}

/** Where documents finish faster than this, their count says enough, and a stage would only flicker. */
const SLOW_DOCUMENT_SECONDS = 5;

/** A run's documents, and the stage of one that takes long. What an earlier start finished says nothing about the rate. */
export function showCounts(): Display<RunCounts> & { updateStage: (progress: Progress) => void } {
  const { update, stop } = showLine(30_000);
  const followed = new FollowedDocument();
  return {
    stop,
    updateStage: (progress) => followed.update(progress),
    update({ total, done: stored, failed }) {
      const [done, changedAt] = [stored + failed, performance.now()];
      function state(seconds: number, progress: number): string {
        const each = seconds / progress;
        const rate = each < 1 ? `${(1 / each).toFixed(1)} a second` : `${each.toFixed(1)} s each`;
        const left = done < total ? `, ${duration(each * (total - done))} left` : "";
        const isSlow = progress === 0 || performance.now() - changedAt > 1000 * SLOW_DOCUMENT_SECONDS;
        const stage = isSlow && followed.describe(total > 1);
        return `${done}/${total} documents${progress > 0 ? `, ${rate}${left}` : ""}${stage ? `; ${stage}` : ""}`;
      }
      followed.forget(); // It may be the document that just ended.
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
