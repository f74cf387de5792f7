/** The article as boxes to type in, in the rows that it is read in. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ArticleSession } from "./study.js";

function nameOf({ shown }: ArticleSession, index: number): string {
  return index < shown!.embedded.sentences.length ? `Sentence ${index + 1}` : "The unread rest";
}

export function SentenceSwitch({ study, index }: { study: ArticleSession; index: number }): JSX.Element {
  return (
    <input
      type="checkbox"
      role="switch"
      aria-label={nameOf(study, index)}
      checked={study.pieces[index].on}
      onChange={({ currentTarget }) => study.edit(index, { on: currentTarget.checked })}
    />
  );
}

export function Editor({ study }: { study: ArticleSession }): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => list.current!.querySelector("textarea")!.focus({ preventScroll: true }), []);
  return (
    <div class="article editor scroll">
      <ol ref={list}>
        {study.pieces.map(({ text, original, on }, index) => (
          <li class={text === original ? undefined : "edited"}>
            <label class="number">
              <SentenceSwitch study={study} index={index} />
              {index < study.shown!.embedded.sentences.length ? index + 1 : "…"}
            </label>
            {/* A hidden copy of the text gives the box its height. */}
            <div class="growing" data-text={text}>
              <textarea
                aria-label={`Text of ${nameOf(study, index).toLowerCase()}`}
                dir="auto"
                rows={1}
                disabled={!on}
                value={text}
                onInput={({ currentTarget }) => study.edit(index, { text: currentTarget.value })}
              />
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}
