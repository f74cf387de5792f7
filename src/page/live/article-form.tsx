/** The form that takes an article. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Article, Start } from "../html/live.js";
import { abridged } from "../report/characters.js";
import { tabStorage } from "../report/storage.js";
import { get } from "./client.js";
import type { PageTasks } from "./tasks.js";

const BLANK: Article = { id: "article", text: "" };
/**
 * The longest draft to store, in characters. The storage holds little more, and the server's own limit is far
 * lower.
 */
const MAX_DRAFT_LENGTH = 1_000_000;

/** Returns the form's contents and their setter. The contents survive a reload. */
export function useDraft(): [Article, (draft: Article) => void] {
  const [draft, setDraft] = useState(
    () => JSON.parse(tabStorage?.getItem("draft") ?? "null") as Article | null,
  );
  function change(next: Article): void {
    setDraft(next);
    const json = JSON.stringify(next);
    if (json.length <= MAX_DRAFT_LENGTH) tabStorage?.setItem("draft", json);
  }
  return [draft ?? BLANK, change];
}

interface Props {
  offered: Start["articles"];
  draft: Article;
  tasks: PageTasks;
  onChange: (draft: Article) => void;
  onExplain: (article: Article) => void;
}

export function ArticleForm({ offered, draft, tasks, onChange, onExplain }: Props): JSX.Element {
  // Ids may repeat, so the menu remembers the index of the picked article.
  const [picked, setPicked] = useState(offered.findIndex(({ id }) => id === draft.id));
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // On a phone, focusing the box would open the keyboard over the menu.
    if (matchMedia("(hover: hover)").matches) box.current!.focus();
  }, []);

  function pick(index: number): void {
    setPicked(index);
    if (index < 0) return onChange(BLANK);
    tasks.start("pick", "The article", async ({ signal }) =>
      onChange(await get(`live/articles/${index}`, signal)),
    );
  }

  function type(text: string): void {
    // A picked article keeps its id after a small edit. Text that is pasted over it is a different article,
    // which needs a different summary.
    const isSame =
      picked < 0 || text.startsWith(draft.text.slice(0, 20)) || text.endsWith(draft.text.slice(-20));
    if (!isSame) setPicked(-1);
    onChange({ ...(isSame ? draft : BLANK), text });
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
              value={picked}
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
          onInput={({ currentTarget }) => type(currentTarget.value)}
        />
        <label for="summary">Summary</label>
        <textarea
          id="summary"
          dir="auto"
          rows={3}
          placeholder="Leave this empty, and the model writes one."
          value={draft.summary ?? ""}
          onInput={({ currentTarget }) => onChange({ ...draft, summary: currentTarget.value })}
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
