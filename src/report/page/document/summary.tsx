/** The summary, in whole words, coloured by mode. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { tellingToken } from "../../../ablation/regions.js";
import { overlaps, type Span } from "../../../text/span.js";
import type { Word } from "../../../text/words.js";
import { HARD } from "../../wording.js";
import type { Summary } from "../data.js";
import { inMode, MODE_GUIDE, MODE_ORDER, ModeBadge } from "../modes.js";

interface Props {
  summary: Summary;
  words: Word[];
  /** The chosen word's place among them. */
  chosen: number;
  marked: Word[];
  /** The words to check. */
  flags: Span[];
  onChoose: (word: number) => void;
}

export function SummaryText({ summary, words, chosen, marked, flags, onChoose }: Props): JSX.Element {
  const paragraph = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (paragraph.current!.contains(document.activeElement)) {
      paragraph.current!.querySelector<HTMLElement>("[aria-current]")?.focus();
    }
  }, [chosen]);

  function button(word: Word, index: number): JSX.Element {
    const { mode, hard } = tellingToken(summary.points.slice(...word.tokens));
    const text = summary.text.slice(word.start, word.end);
    const looks = [
      marked.includes(word) && "scored",
      flags.some((flag) => overlaps(flag, word)) && "flagged",
    ];
    return (
      <>
        {text[0] === " " && " "}
        <span
          class={["word inked", ...looks].filter(Boolean).join(" ")}
          role="button"
          tabIndex={index === chosen ? 0 : -1}
          aria-current={index === chosen || undefined}
          title={`${mode}: ${MODE_GUIDE[mode].name}`}
          data-hard={hard || undefined}
          onClick={() => onChoose(index)}
          onKeyDown={(event) => event.key === " " && event.preventDefault()}
          {...inMode(mode)}
        >
          {text.replace(/^ /, "").replace(/^\s*?\n/, "↵$&")}
        </span>
      </>
    );
  }

  return (
    <p class="summary" dir="auto" ref={paragraph}>
      {words.map(button)}
    </p>
  );
}

export function Legend({ marks, flags }: { marks: boolean; flags: boolean }): JSX.Element {
  return (
    <p class="legend">
      {MODE_ORDER.map((mode) => (
        <span>
          <ModeBadge mode={mode} /> {MODE_GUIDE[mode].name.toLowerCase()}
        </span>
      ))}
      <span>
        <span class="badge inked" data-hard {...inMode("CTX")}>
          CTX-Hd
        </span>{" "}
        {HARD}
      </span>
      {flags && (
        <span>
          <span class="flagged">Boxed</span> is to be checked
        </span>
      )}
      {marks && (
        <span>
          <span class="scored">Bold</span> has word scores
        </span>
      )}
    </p>
  );
}
