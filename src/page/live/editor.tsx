/** Shows the article as one text box per sentence, in the same rows as the read-only view. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ArticleSession } from "./session.js";

function nameOf({ shown }: ArticleSession, index: number): string {
  return index < shown!.embedded.sentences.length ? `Sentence ${index + 1}` : "The unread rest";
}

export function SentenceSwitch({ session, index }: { session: ArticleSession; index: number }): JSX.Element {
  return (
    <input
      type="checkbox"
      role="switch"
      aria-label={nameOf(session, index)}
      checked={session.pieces[index].on}
      onChange={({ currentTarget }) => session.edit(index, { on: currentTarget.checked })}
    />
  );
}

export function Editor({ session }: { session: ArticleSession }): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => list.current!.querySelector("textarea")!.focus({ preventScroll: true }), []);
  return (
    <div class="article editor scroll">
      <ol ref={list}>
        {session.pieces.map(({ text, original, on }, index) => (
          <li class={text === original ? undefined : "edited"}>
            <label class="number">
              <SentenceSwitch session={session} index={index} />
              {index < session.shown!.embedded.sentences.length ? index + 1 : "…"}
            </label>
            {/* A hidden copy of the text gives the box its height. */}
            <div class="growing" data-text={text}>
              <textarea
                aria-label={`Text of ${nameOf(session, index).toLowerCase()}`}
                dir="auto"
                rows={1}
                disabled={!on}
                value={text}
                onInput={({ currentTarget }) => session.edit(index, { text: currentTarget.value })}
              />
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}
