/** Components and hooks that several views share. */
import * as Plot from "@observablehq/plot";
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { standInNote } from "../../render/wording.js";
import { tokenLabel, wholeCharacters } from "./characters.js";
import type { Point, ReportRun } from "./data.js";
import { modeAttributes } from "./modes.js";

/** The styles switch to the phone's layout at the same width. */
export const isPhone = (): boolean => matchMedia("(width < 900px)").matches;

/** Returns an element's width. While the element is hidden, this is its last visible width. */
export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) setWidth(Math.floor(contentRect.width));
    });
    observer.observe(element.current!);
    // Waiting for the observer would cost a frame.
    setWidth(Math.floor(element.current!.getBoundingClientRect().width));
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** Draws a plot that fills the width of its container. */
export function Figure({ plot }: { plot: (width: number) => Plot.PlotOptions }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  useLayoutEffect(() => {
    if (width > 0) holder.current!.replaceChildren(Plot.plot(plot(width)));
  }, [plot, width]);
  return <div class="figure" ref={holder} />;
}

const CONTEXT = { before: 48, after: 24 };

/** Shows a decision's token with the words around it. */
export function InContext({ point }: { point: Point }): JSX.Element {
  const { text } = point.summary;
  const token = wholeCharacters(text, point);
  const { start, end } = wholeCharacters(text, {
    start: Math.max(0, token.start - CONTEXT.before),
    end: Math.min(text.length, token.end + CONTEXT.after),
  });
  const before = text.slice(start, token.start) + (text[token.start] === " " ? " " : "");
  const after = text.slice(token.end, end);
  return (
    <bdi class="context">
      {start > 0 ? `…${before.replace(/^\S{0,16} /, "")}` : before}
      <mark class="inked" {...modeAttributes(point.mode)}>
        {tokenLabel(text, point)}
      </mark>
      <span class="muted">{end < text.length ? `${after.replace(/ \S{0,16}$/, "")}…` : after}</span>
    </bdi>
  );
}

export function Bar({ share }: { share: number }): JSX.Element {
  return <span class="bar" style={{ "--share": String(share) }} />;
}

/** Says that the run lacks something, and names the option that adds it. */
export function MissingResult({
  option,
  children,
}: {
  option: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <p class="missing">
      {children} <code>{option}</code>
    </p>
  );
}

/** Says which language model PT and FT compare with. This caveat belongs wherever those modes are shown. */
export function StandInNote({ run }: { run: ReportRun }): JSX.Element {
  return <p class="muted hint">{standInNote(run.settings)}</p>;
}

export function Notices({ notices }: { notices: (string | false | undefined)[] }): JSX.Element {
  return (
    <>
      {notices.map(
        (notice) =>
          notice && (
            <p class="missing" role="alert">
              {notice}
            </p>
          ),
      )}
    </>
  );
}

export function Section(props: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}
