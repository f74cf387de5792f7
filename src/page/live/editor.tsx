/** Shows the article as one text box per sentence, in the same rows as the read-only view. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type EditableSentence, isEdited } from "./edits.js";
import type { ArticleSession } from "./session.js";
import { isTyping, type WorkHistory } from "./work.js";

interface Props {
  session: ArticleSession;
  history: WorkHistory;
}

function edit({ session, history }: Props, index: number, change: Partial<EditableSentence>): void {
  const { pieces, strayEdits } = session;
  const edits = [...strayEdits, ...pieces.with(index, { ...pieces[index], ...change }).filter(isEdited)];
  const isSmall = change.text !== undefined && isTyping(pieces[index].text, change.text);
  history.change({ edits }, isSmall ? `sentence ${index}` : undefined);
  session.applyEdits(edits);
}

function nameOf({ shown }: ArticleSession, index: number): string {
  return index < shown!.embedded.sentences.length ? `Sentence ${index + 1}` : "The unread rest";
}

export function SentenceSwitch({ index, ...props }: Props & { index: number }): JSX.Element {
  const { session } = props;
  return (
    <input
      type="checkbox"
      role="switch"
      aria-label={nameOf(session, index)}
      checked={session.pieces[index].on}
      onChange={({ currentTarget }) => edit(props, index, { on: currentTarget.checked })}
    />
  );
}

export function Editor(props: Props): JSX.Element {
  const { session } = props;
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => list.current!.querySelector("textarea")!.focus({ preventScroll: true }), []);
  return (
    <div class="article editor scroll">
      <ol ref={list}>
        {session.pieces.map(({ text, original, on }, index) => (
          <li class={text === original ? undefined : "edited"}>
            <label class="number">
              <SentenceSwitch {...props} index={index} />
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
                onInput={({ currentTarget }) => edit(props, index, { text: currentTarget.value })}
              />
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}
