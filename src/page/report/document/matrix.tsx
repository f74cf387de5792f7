/** The figure of `sumscope figure --matrix`. A click on a row chooses its word. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  /** Our own drawing, in which every text is escaped. */
  svg: string;
  /** The chosen word's place in the summary. */
  chosen: number;
  onChoose: (word: number) => void;
}

export function Matrix({ svg, chosen, onChoose }: Props): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const part of Array.from(pane.current!.querySelectorAll<SVGElement>("[data-word]")))
      part.classList.toggle("current", part.dataset.word === String(chosen));
  }, [svg, chosen]);

  function choose({ target }: Event): void {
    const row = (target as Element).closest<SVGElement>("[data-word]");
    if (row) onChoose(Number(row.dataset.word));
  }
  return (
    <div
      class="matrix"
      ref={pane}
      tabIndex={0}
      onClick={choose}
      onScroll={({ currentTarget: { style, scrollLeft } }) =>
        style.setProperty("--scrolled", `${scrollLeft}px`)
      }
      dangerouslySetInnerHTML={{ __html: svg }}
    />
  );
}
