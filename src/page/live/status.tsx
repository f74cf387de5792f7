/** Shows a line for each task, with its progress or the reason why it stopped. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { percent } from "../report/format.js";
import { isPhone } from "../report/parts.js";
import { useChanges } from "./observable-state.js";
import type { PageTask, PageTasks } from "./tasks.js";

/** A stage that is not listed here is either a download or a method, which the task's label already names. */
const STAGES: Record<string, string | undefined> = {
  summary: "writing the summary",
  ablation: "finding the modes",
  probing: "reading each sentence alone",
  "what-if": "reading",
  citations: "reading",
  fusion: "reading",
  evaluation: "testing",
};

/** With `only`, it shows just the task with that key. */
export function Status({ tasks, only }: { tasks: PageTasks; only?: string }): JSX.Element {
  useChanges(tasks, "progress");
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    // The page makes room below its content, and moves the focused control out from under the list.
    const observer = new ResizeObserver(([{ contentRect }]) => {
      document.documentElement.style.setProperty("--status", `${contentRect.height}px`);
      if (document.activeElement?.closest("main") && isPhone())
        document.activeElement.scrollIntoView({ block: "nearest" });
    });
    observer.observe(list.current!);
    return () => observer.disconnect();
  }, []);
  const shown = [...tasks.all].filter(([key]) => key === (only ?? key));
  return (
    <ul class="status" aria-label="Work in progress" aria-live="polite" ref={list}>
      {shown.map(([key, task]) => {
        const { label, state, failure } = task;
        const { words, share } = progressOf(task);
        const running = state === "running";
        return (
          <li key={key} class={state}>
            <p>
              <strong>
                <bdi>{label}</bdi>
              </strong>{" "}
              {state === "failed" && <span role="alert">{failure}</span>}
              {state === "cancelled" && "Cancelled."}
              {running && (
                <span class="muted" aria-live="off">
                  {words}
                </span>
              )}
            </p>
            <button onClick={() => (running ? task.cancel() : task.retry())}>
              {running ? "Cancel" : "Try again"}
            </button>
            {running ? (
              <progress aria-label={label} value={share} />
            ) : (
              <button class="icon" aria-label="Dismiss" onClick={() => tasks.drop(key)}>
                ×
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}

/** Stages may run concurrently, so this reports the progress of the largest unfinished stage. */
function progressOf({ label, stages }: PageTask): { words: string; share?: number } {
  const [largest] = [...stages.values()]
    .filter(({ done, total }) => done < total)
    .sort((a, b) => b.total - a.total);
  if (!largest) return { words: "working…" };
  const { stage, done, total, since } = largest;
  const seconds = (Date.now() - since.time) / 1000;
  const left = (seconds * (total - done)) / (done - since.done);
  const time = left < 90 ? `${Math.ceil(left)} s` : `${Math.round(left / 60)} min`;
  const parts = [
    STAGES[stage] ?? (!label.includes(stage) && stage),
    percent(done / total, 0),
    seconds > 2 && left > 2 && left < Infinity && `about ${time} left`,
  ];
  return { words: parts.filter(Boolean).join(", "), share: done / total };
}
