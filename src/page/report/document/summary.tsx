/** The summary, in whole words, coloured by mode. */
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { tellingToken } from "../../../ablation/regions.js";
import type { ChangedWord } from "../../../analysis/what-if.js";
import { HARD } from "../../../render/wording.js";
import { overlaps, type Span } from "../../../text/span.js";
import type { Word } from "../../../text/words.js";
import type { ReportDocument } from "../data.js";
import { modeAttributes, MODE_GUIDE, MODE_ORDER, ModeBadge } from "../modes.js";
import { changeAttributes } from "./trial.js";

interface Props {
  summary: ReportDocument;
  words: Word[];
  /** The index of the selected word in `words`. */
  chosen: number;
  marked: Word[];
  /** The words to check. */
  flags: Span[];
  /**
   * The words' changes in probability after an edit to the article. If present, they colour the words instead
   * of the modes.
   */
  moves?: ChangedWord[];
  onChoose: (word: number) => void;
}

export function SummaryText({ summary, words, chosen, marked, flags, moves, onChoose }: Props): JSX.Element {
  const paragraph = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (paragraph.current!.contains(document.activeElement)) {
      paragraph.current!.querySelector<HTMLElement>("[aria-current]")?.focus();
    }
  }, [chosen]);

  function button(word: Word, index: number): JSX.Element {
    const { mode, hard } = tellingToken(summary.points.slice(...word.tokens));
    const text = summary.text.slice(word.start, word.end);
    const move = moves?.find(({ start }) => start === word.start);
    const colour = move
      ? changeAttributes(move)
      : {
          title: `${mode}: ${MODE_GUIDE[mode].name}`,
          "data-hard": hard || undefined,
          ...modeAttributes(mode),
        };
    const classes = [
      !move && "inked",
      marked.includes(word) && "scored",
      word.start < (summary.prefix?.length ?? 0) && "given",
      !move && flags.some((flag) => overlaps(flag, word)) && "flagged",
    ];
    return (
      <>
        {text[0] === " " && " "}
        <span
          class={["word", ...classes].filter(Boolean).join(" ")}
          role="button"
          tabIndex={index === chosen ? 0 : -1}
          aria-current={index === chosen || undefined}
          onClick={() => onChoose(index)}
          onKeyDown={(event) => event.key === " " && event.preventDefault()}
          {...colour}
        >
          {text.replace(/^ /, "").replace(/^\s*?\n/, "↵$&")}
        </span>
      </>
    );
  }

  return (
    <p class="summary" dir="auto" ref={paragraph}>
      {words.map(button)}
      {summary.prefix && <small class="given"> (The words in italics were given.)</small>}
    </p>
  );
}

export function Legend({ marks, flags, probed }: Record<"marks" | "flags" | "probed", boolean>): JSX.Element {
  return (
    <p class="legend">
      {MODE_ORDER.map((mode) => (
        <span>
          <ModeBadge mode={mode} /> {MODE_GUIDE[mode].name.toLowerCase()}
        </span>
      ))}
      <span>
        <span class="badge inked" data-hard {...modeAttributes("CTX")}>
          CTX-Hd
        </span>{" "}
        {probed ? HARD : "unknown without sentence probing"}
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

export function MovesLegend(): JSX.Element {
  return (
    <p class="legend">
      {["fell", "rose"].map((move) => (
        <span>
          <span class="badge" data-move={move} style={{ "--strength": "0.6" }}>
            {move}
          </span>{" "}
          {move === "fell" ? "less likely" : "likelier"} with the changed article
        </span>
      ))}
    </p>
  );
}
