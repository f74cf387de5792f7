/** Shows the figure of `sumscope figure --matrix`. Clicking a row selects its word. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  /** The SVG markup. It is safe to insert, because sumscope draws it and escapes all text. */
  svg: string;
  /** The index of the selected word in the summary. */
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
