/** Tracks the live page's requests: their progress, and whether they failed or were cancelled. */
import type { Progress } from "../../analysis/options.js";
import { messageOf } from "../../base/errors.js";
import type { Listeners } from "./client.js";
import { ObservableState } from "./observable-state.js";

export interface PageTask {
  label: string;
  state: "running" | "cancelled" | "failed";
  failure?: string;
  /**
   * The progress of each stage. `since` has the time of the stage's first event, and how much was done by
   * then.
   */
  stages: Map<string, Progress & { since: { time: number; done: number } }>;
  cancel(): void;
  retry(): void;
}

export class PageTasks extends ObservableState {
  readonly all = new Map<string, PageTask>();

  isRunning(key: string): boolean {
    return this.all.get(key)?.state === "running";
  }

  /** Starts a task. Any task with the same key is replaced, and its request is aborted. */
  start(key: string, label: string, work: (listeners: Listeners) => Promise<void>): void {
    this.all.get(key)?.cancel();
    const control = new AbortController();
    const { signal } = control;
    const end = (state: PageTask["state"], failure?: string): void => {
      Object.assign(task, { state, failure });
      control.abort();
      this.changed();
    };
    const task: PageTask = {
      label,
      state: "running",
      stages: new Map(),
      cancel: () => end("cancelled"),
      retry: () => this.start(key, label, work),
    };
    const progress = (now: Progress): void => {
      const { since = { time: Date.now(), done: now.done } } = task.stages.get(now.stage) ?? {};
      task.stages.set(now.stage, { ...now, since });
      this.dispatchEvent(new Event("progress"));
    };
    this.all.set(key, task);
    this.changed();
    work({ signal, progress }).then(
      () => signal.aborted || this.drop(key),
      (error) => signal.aborted || end("failed", messageOf(error)),
    );
  }

  drop(key: string): void {
    this.all.get(key)?.cancel();
    this.all.delete(key);
    this.changed();
  }

  dropAll(): void {
    for (const key of this.all.keys()) this.drop(key);
  }
}
