/** The form that takes an article. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Article, Start } from "../html/live.js";
import { abridged } from "../report/characters.js";
import { get } from "./client.js";
import type { PageTasks } from "./tasks.js";
import { BLANK, isTyping, type WorkHistory } from "./work.js";

/** The key of the task that fetches an offered article. */
export const PICK = "pick";

interface Props {
  offered: Start["articles"];
  history: WorkHistory;
  tasks: PageTasks;
  onExplain: (article: Article) => void;
}

export function ArticleForm({ offered, history, tasks, onExplain }: Props): JSX.Element {
  const { draft } = history.current;
  // Ids may repeat, so the menu remembers the index of the picked article.
  const [lastPicked, setPicked] = useState(-1);
  const picked =
    offered[lastPicked]?.id === draft.id ? lastPicked : offered.findIndex(({ id }) => id === draft.id);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // On a phone, focusing the box would open the keyboard over the menu.
    if (matchMedia("(hover: hover)").matches) box.current!.focus();
  }, []);

  function pick(index: number): void {
    setPicked(index);
    if (index < 0) return history.change({ draft: BLANK });
    tasks.start(PICK, "The article", async ({ signal }) =>
      history.change({ draft: await get(`live/articles/${index}`, signal) }),
    );
  }

  function type(field: "text" | "summary" | "prefix", value: string): void {
    const isSmall = isTyping(draft[field] ?? "", value);
    // A picked article keeps its id after a small edit. Text that is pasted over it needs another summary.
    const base = field === "text" && picked >= 0 && !isSmall ? BLANK : draft;
    history.change({ draft: { ...base, [field]: value } }, isSmall ? field : undefined);
  }

  function submit(event: Event): void {
    event.preventDefault();
    onExplain(draft);
  }

  function submitByKey({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent): void {
    if (key === "Enter" && (ctrlKey || metaKey)) (currentTarget as HTMLFormElement).requestSubmit();
  }

  return (
    <form class="compose" onSubmit={submit} onKeyDown={submitByKey}>
      <div class="intro">
        <h1>Where does each word of a summary come from?</h1>
        <p>See the evidence for every word. Then change the article, and watch which words move.</p>
      </div>
      <div class="card">
        <div class="card-head">
          <label for="text">Article</label>
          {offered.length > 0 && (
            <select
              aria-label="Pick an article"
              value={tasks.isRunning(PICK) ? lastPicked : picked}
              onChange={({ currentTarget }) => pick(Number(currentTarget.value))}
            >
              <option value={-1}>Paste your own, or pick one…</option>
              {offered.map(({ id, opening }, index) => (
                <option value={index}>{`${abridged(id, 24)} · ${abridged(opening, 60)}`}</option>
              ))}
            </select>
          )}
        </div>
        <textarea
          id="text"
          dir="auto"
          rows={13}
          required
          ref={box}
          value={draft.text}
          onInput={({ currentTarget }) => type("text", currentTarget.value)}
        />
        <label for="summary">Summary</label>
        <textarea
          id="summary"
          dir="auto"
          rows={3}
          placeholder="If you leave this empty, the model writes a summary."
          value={draft.summary ?? ""}
          onInput={({ currentTarget }) => type("summary", currentTarget.value)}
        />
        <label for="prefix">Opening words</label>
        <input
          id="prefix"
          dir="auto"
          placeholder="Optional. The model's own summary then begins with these words."
          disabled={Boolean(draft.summary?.trim())}
          value={draft.prefix ?? ""}
          onInput={({ currentTarget }) => type("prefix", currentTarget.value)}
        />
        <p>
          <button class="primary">Explain</button>{" "}
          <small class="muted keys">
            or <kbd>Ctrl</kbd> <kbd>Enter</kbd>
          </small>
        </p>
      </div>
    </form>
  );
}
