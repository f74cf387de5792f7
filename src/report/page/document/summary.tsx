/** The summary, in whole words, coloured by mode. */
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { overlaps, type Span } from "../../../text/span.js";
import { wordsOf } from "../../../text/words.js";
import { HARD } from "../../wording.js";
import { whole } from "../characters.js";
import type { Point, Summary } from "../data.js";
import { inMode, MODE_GUIDE, MODE_ORDER, ModeBadge } from "../modes.js";

/** As much of a word as can be coloured alone: one token, or all those that share a character. */
interface Piece extends Span {
  points: Point[];
}

/** The decisions that spell the word in which this one lies. */
export function wordAround({ summary: { text, points }, index }: Point): Point[] {
  return points.slice(...wordsOf(text, points).find(({ tokens }) => index < tokens[1])!.tokens);
}

function piecesByWord({ text, points }: Summary): Piece[][] {
  return wordsOf(text, points).map(({ tokens }) => {
    const pieces: Piece[] = [];
    for (const point of points.slice(...tokens)) {
      const { start, end } = whole(text, point);
      const last = pieces.at(-1);
      if (last && (start < last.end || text.slice(last.start, last.end) === " ")) {
        last.end = end;
        last.points.push(point);
      } else {
        pieces.push({ start, end, points: [point] });
      }
    }
    return pieces;
  });
}

interface Props {
  summary: Summary;
  chosen?: Point;
  marked: Point[];
  /** The words to check. */
  flags: Span[];
  onChoose: (point: Point) => void;
}

export function SummaryText({ summary, chosen, marked, flags, onChoose }: Props): JSX.Element {
  const words = useMemo(() => piecesByWord(summary), [summary]);
  const paragraph = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (paragraph.current!.contains(document.activeElement)) {
      paragraph.current!.querySelector<HTMLElement>("[aria-current]")?.focus();
    }
  }, [chosen]);

  function piece({ start, end, points }: Piece): JSX.Element {
    const point = points.find((one) => summary.text.slice(one.start, one.end) !== " ") ?? points[0];
    const current = points.some((one) => one === chosen);
    return (
      <span
        class={points.some((one) => marked.includes(one)) ? "piece inked scored" : "piece inked"}
        role="button"
        tabIndex={current ? 0 : -1}
        aria-current={current || undefined}
        title={`${point.mode}: ${MODE_GUIDE[point.mode].name}`}
        data-support={point.support}
        onClick={() => onChoose(point)}
        {...inMode(point.mode)}
      >
        {summary.text
          .slice(start, end)
          .replace(/^ /, "")
          .replace(/^\s*?\n/, "↵$&")}
      </span>
    );
  }

  return (
    <p class="summary" dir="auto" ref={paragraph}>
      {words.map((pieces) => (
        <>
          {summary.text[pieces[0].start] === " " && " "}
          <span
            class={pieces.some((one) => flags.some((flag) => overlaps(flag, one))) ? "word flagged" : "word"}
          >
            {pieces.map(piece)}
          </span>
        </>
      ))}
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
        <span class="badge inked" data-support="several" {...inMode("CTX")}>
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
