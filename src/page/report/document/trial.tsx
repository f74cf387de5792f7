/** Shows how an edit to the article affected the summary. */
import type { JSX } from "preact";
import type { ChangedWord } from "../../../analysis/what-if.js";
import type { Trial } from "../../../render/embedded.js";
import { diffWords } from "../../../render/word-diff.js";
import { hasMoved, moveLabel, NOTHING_MOVED } from "../../../render/wording.js";
import { visible } from "../../../text/printable.js";
import type { ReportDocument } from "../data.js";
import { formatCount } from "../format.js";

const MAX_LISTED = 6;
/** A word whose log-probability changes by this many nats, in either direction, gets the full colour. */
const FULL_COLOUR_NATS = 3;

/**
 * Returns the attributes that colour a word by its change in probability, and add a sign that shows the
 * change without colour.
 */
export function changeAttributes(word: ChangedWord): {
  title: string;
  "data-move"?: string;
  style?: Record<string, string>;
} {
  const by = word.after - word.before;
  if (!hasMoved(word)) return { title: moveLabel(word) };
  const style = { "--strength": Math.min(1, Math.abs(by) / FULL_COLOUR_NATS).toFixed(3) };
  return { title: moveLabel(word), "data-move": by < 0 ? "fell" : "rose", style };
}

export function Difference({ old, fresh }: { old: string; fresh: string }): JSX.Element {
  return (
    <>
      {diffWords(old, fresh).map(({ text, kind }) => {
        const Mark = kind === "added" ? "ins" : "del";
        if (kind === "same") return text;
        return (
          <>
            {/^\s/.test(text) && " "}
            <Mark>{text.trimStart()}</Mark>
          </>
        );
      })}
    </>
  );
}

interface Props {
  summary: ReportDocument;
  answer: NonNullable<Trial["answer"]>;
  /** The offset in the summary at which the selected word starts. */
  chosen?: number;
  onChoose: (start: number) => void;
}

export function MovedWords({
  summary,
  answer: { words, regenerated, note },
  chosen,
  onChoose,
}: Props): JSX.Element {
  const moved = words.filter(hasMoved);
  const listed = words.filter((word, i) => i < Math.min(MAX_LISTED, moved.length) || word.start === chosen);
  const { temperature } = summary.run.settings;
  return (
    <div class="trial" role="group" aria-label="What the change did">
      <p role="status">
        <strong>
          {moved.length > 0
            ? `${moved.length} of ${formatCount(words.length, "word")} moved.`
            : NOTHING_MOVED}
        </strong>{" "}
        {note}
      </p>
      <p class="moved-words">
        {listed.map((word) => (
          <button aria-pressed={word.start === chosen} onClick={() => onChoose(word.start)}>
            <bdi {...changeAttributes(word)}>{visible(word.text)}</bdi> <small>{moveLabel(word)}</small>
          </button>
        ))}
      </p>
      {regenerated !== undefined && (
        <>
          <h3>The model {regenerated === summary.text ? "writes the same summary" : "now writes"}</h3>
          {regenerated !== summary.text && (
            <p class="rewritten" dir="auto">
              <Difference old={summary.text} fresh={regenerated} />
            </p>
          )}
        </>
      )}
      <p class="muted hint">
        These are the model's own probabilities, before and after the change. The rest of the page is of the
        article as it was{temperature !== 1 && `, with probabilities at temperature ${temperature}`}.
      </p>
    </div>
  );
}
