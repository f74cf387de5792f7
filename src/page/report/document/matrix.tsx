/** Shows the figure of `sumscope figure --matrix`. A click or the arrow keys select a row's word. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  /** The SVG markup. It is safe to insert, because sumscope draws it and escapes all text. */
  svg: string;
  /** The index of the selected word in the summary. */
  chosen: number;
  /** `isFinal` is false while the reader steps through the rows with the arrow keys. */
  onChoose: (word: number, isFinal: boolean) => void;
}

export function Matrix({ svg, chosen, onChoose }: Props): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const part of Array.from(pane.current!.querySelectorAll<SVGElement>("[data-word]")))
      part.classList.toggle("current", part.dataset.word === String(chosen));
  }, [svg, chosen]);

  function choose({ target }: Event): void {
    const row = (target as Element).closest<SVGElement>("[data-word]");
    if (row) onChoose(Number(row.dataset.word), true);
  }

  function chooseByKey(event: KeyboardEvent): void {
    const by = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    const parts = Array.from(pane.current!.querySelectorAll<SVGElement>("[data-word]"));
    const rows = [...new Set(parts.map(({ dataset }) => Number(dataset.word)))].sort((a, b) => a - b);
    const next = by > 0 ? rows.find((row) => row > chosen) : rows.findLast((row) => row < chosen);
    onChoose(by === 0 ? chosen : (next ?? chosen), by === 0);
  }
  return (
    <div
      class="matrix"
      ref={pane}
      tabIndex={0}
      role="application"
      aria-label="The up and down arrows choose a word, and Enter shows it."
      onClick={choose}
      onKeyDown={chooseByKey}
      onScroll={({ currentTarget: { style, scrollLeft } }) =>
        style.setProperty("--scrolled", `${scrollLeft}px`)
      }
      dangerouslySetInnerHTML={{ __html: svg }}
    />
  );
}
